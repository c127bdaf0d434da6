//! Checks a text USD file for what would overflow the reader's stack, which ends the process.

/// The reader recurses for each bracket.
const MOST_BRACKETS: usize = 256;

/// The reader looks without end for the parent of a path that closes a variant which it never opened.
pub fn is_a_path(text: &[u8]) -> bool {
    text.iter().find(|byte| b"{}".contains(byte)) != Some(&b'}')
}

/// Splits off the text up to a closing mark that no backslash escapes.
fn literal<'a>(text: &'a [u8], close: &[u8]) -> (&'a [u8], &'a [u8]) {
    let mut end = 0;
    while end < text.len() && !text[end..].starts_with(close) {
        end += if text[end] == b'\\' && matches!(close[0], b'"' | b'\'') { 2 } else { 1 };
    }
    (&text[..end.min(text.len())], text.get(end + close.len()..).unwrap_or_default())
}

pub fn is_sound(mut text: &[u8]) -> bool {
    let (mut depth, mut expects_name) = (0usize, false);
    while let [first, rest @ ..] = text {
        text = match first {
            b'"' | b'\'' | b'@' | b'<' | b'#' => {
                let mark = &text[..if rest.starts_with(&[*first; 2]) && !b"<#".contains(first) { 3 } else { 1 }];
                let close = match first {
                    b'<' => b">",
                    b'#' => b"\n",
                    _ => mark,
                };
                let (inside, after) = literal(&text[mark.len()..], close);
                if *first != b'#' && (std::mem::take(&mut expects_name) || *first == b'<') && !is_a_path(inside) {
                    return false;
                }
                after
            }
            b'a'..=b'z' | b'A'..=b'Z' => {
                let (word, after) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
                expects_name |= matches!(word, b"def" | b"over" | b"class");
                after
            }
            _ => {
                expects_name &= *first != b'=';
                depth = (depth + usize::from(b"{([".contains(first))).saturating_sub(b"})]".contains(first).into());
                rest
            }
        };
        if depth > MOST_BRACKETS {
            return false;
        }
    }
    true
}
