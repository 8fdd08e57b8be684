#![forbid(unsafe_code)]

passlink::inventory::submit! { passlink::cpp_plugin!("cpp-one").option_prefix("cpp-one") }
