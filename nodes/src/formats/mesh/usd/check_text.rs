//! Checks a text USD file for what would overflow the reader's stack, which ends the process.

use logos::Logos;
use openusd::usda::token::Token;

/// The reader recurses for each bracket.
const MAX_BRACKETS: usize = 256;

/// The reader looks without end for the parent of a path that closes a variant which it never opened.
pub fn is_a_path(text: &[u8]) -> bool {
    text.iter().find(|byte| b"{}".contains(byte)) != Some(&b'}')
}

pub fn is_sound(bytes: &[u8]) -> bool {
    let (text, mut depth, mut expects_name) = (String::from_utf8_lossy(bytes), 0usize, false);
    Token::lexer(&text).flatten().all(|token| {
        match token {
            Token::Def | Token::Over | Token::Class => expects_name = true,
            Token::String(name) => return !std::mem::take(&mut expects_name) || is_a_path(name.as_bytes()),
            Token::PathRef(path) => return is_a_path(path.as_bytes()),
            Token::Punctuation('=') => expects_name = false,
            Token::Punctuation('{' | '(' | '[') => depth += 1,
            Token::Punctuation('}' | ')' | ']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth <= MAX_BRACKETS
    })
}
