//! Numbers and JSON as people read them.

use crate::value::Json;

/// `1234567` as `1,234,567`.
pub fn grouped(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// `1 branch`, or `1,200 branches`.
pub fn counted(count: usize, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if count == 1 => format!("1 {noun}"),
        Some(stem) => format!("{} {stem}ies", grouped(count)),
        None => format!("{} {noun}{}", grouped(count), if noun.ends_with("ch") { "es" } else { "s" }),
    }
}

/// `name`, and then `name` with the separator and 2, 3 and so on: the names to try until one is free.
pub fn numbered(name: &str, separator: &str) -> impl Iterator<Item = String> {
    std::iter::once(name.to_owned()).chain((2..).map(move |number| format!("{name}{separator}{number}")))
}

/// Indented JSON in which whatever is short, and any list of numbers, stays on one line.
pub fn readable(json: &Json) -> String {
    let mut text = String::new();
    write_readably(json, 0, &mut text);
    text + "\n"
}

fn write_readably(json: &Json, depth: usize, out: &mut String) {
    const SHORT: usize = 100;
    let entries: Vec<(Option<&String>, &Json)> = match json {
        Json::Array(items) => items.iter().map(|item| (None, item)).collect(),
        Json::Object(fields) => fields.iter().map(|(key, item)| (Some(key), item)).collect(),
        _ => return out.push_str(&json.to_string()),
    };
    let one_line = depth > 0
        && (json.is_array() && entries.iter().all(|(_, item)| item.is_number()) || json.to_string().len() <= SHORT);
    let break_line = |depth: usize| if one_line { String::new() } else { format!("\n{}", "  ".repeat(depth)) };
    out.push(if json.is_array() { '[' } else { '{' });
    for (index, (key, item)) in entries.into_iter().enumerate() {
        if index > 0 {
            out.push_str(if one_line { ", " } else { "," });
        }
        out.push_str(&break_line(depth + 1));
        if let Some(key) = key {
            out.push_str(&format!("{}: ", Json::from(key.as_str())));
        }
        write_readably(item, depth + 1, out);
    }
    out.push_str(&break_line(depth));
    out.push(if json.is_array() { ']' } else { '}' });
}

/// The names in order, with a number after each that an earlier one has.
pub fn distinct_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut uses = std::collections::HashMap::<String, usize>::new();
    let mut distinct = Vec::new();
    for name in names {
        let mut unique = name.to_owned();
        while uses.contains_key(&unique) {
            let count = uses.entry(name.to_owned()).or_default();
            *count += 1;
            unique = format!("{name}_{count}");
        }
        uses.insert(unique.clone(), 1);
        distinct.push(unique);
    }
    distinct
}
