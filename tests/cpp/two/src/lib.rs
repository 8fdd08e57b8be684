#![forbid(unsafe_code)]

passlink::inventory::submit! { passlink::cpp_plugin!("cpp-two").option_prefix("cpp-two") }
