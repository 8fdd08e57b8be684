fn main() {
    let jit = [
        "LLVMOrcJIT",
        "LLVMOrcShared",
        "LLVMOrcTargetProcess",
        "LLVMJITLink",
        "LLVMExecutionEngine",
        "LLVMRuntimeDyld",
        "LLVMWindowsDriver",
    ];
    passlink_build::Bridge::new().needs(&jit).tool();
}
