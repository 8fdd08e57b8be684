//! The nearest valid name to a mistyped one.

/// `; did you mean 'NAME'?`, or nothing if no name is near.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let distances = names.into_iter().map(|name| (strsim::damerau_levenshtein(typed, name), name));
    match distances.min() {
        Some((distance, name)) if distance <= name.len().div_ceil(3) => {
            format!("; did you mean '{name}'?")
        }
        _ => String::new(),
    }
}
