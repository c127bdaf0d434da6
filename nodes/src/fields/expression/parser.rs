//! Reads a formula by precedence climbing, and builds its field as it goes.

use std::ops::Range;

use kiln_graph::error::suggestion;
use kiln_graph::value::field::{Field, MAX_DEPTH, Op};
use kiln_graph::{Error, Result};
use logos::Logos;

use super::functions;

const MAX_CHARACTERS: usize = 20_000;
const MAX_NESTING: usize = 100;
/// How much of the formula an error shows on each side of its place.
const SHOWN: usize = 16;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"\s+")]
enum Token {
    #[regex(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")]
    Number,
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    #[regex(r"[-+*/%^<>]|<=|>=|==|!=")]
    Operator,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token(",")]
    Comma,
    #[token(".")]
    Dot,
}

struct Parser<'a> {
    text: &'a str,
    /// What is left, last first.
    tokens: Vec<(Token, Range<usize>)>,
    names: &'a [&'a str],
    read: &'a mut dyn FnMut(&str) -> Result<Field>,
    nesting: usize,
}

/// `read` gives the field of one of `names`.
pub fn parse(text: &str, names: &[&str], read: &mut dyn FnMut(&str) -> Result<Field>) -> Result<Field> {
    if text.len() > MAX_CHARACTERS {
        return Err(format!("the formula is past the limit of {MAX_CHARACTERS} characters").into());
    }
    let mut parser = Parser { text, tokens: Vec::new(), names, read, nesting: 0 };
    for (token, span) in Token::lexer(text).spanned() {
        match token {
            Ok(token) => parser.tokens.push((token, span)),
            Err(()) => return Err(parser.error(span.start, "this sign means nothing here")),
        }
    }
    parser.tokens.reverse();
    let field = parser.expression(0)?;
    match parser.tokens.last() {
        None => Ok(field),
        Some((Token::Close, span)) => Err(parser.error(span.start, "this bracket was never opened")),
        Some((_, span)) => Err(parser.error(span.start, "an operator such as * is missing")),
    }
}

/// The names that stand for values, once each and in the order of the text, whether or not that can be read.
pub fn variables(text: &str) -> Vec<&str> {
    let text = &text[..text.floor_char_boundary(MAX_CHARACTERS)];
    let tokens = Vec::from_iter(Token::lexer(text).spanned());
    let is =
        |at: Option<usize>, wanted| at.and_then(|at| tokens.get(at)).is_some_and(|(token, _)| *token == Ok(wanted));
    let mut names = Vec::new();
    for (at, (_, span)) in tokens.iter().enumerate() {
        let is_variable =
            is(Some(at), Token::Name) && !is(at.checked_sub(1), Token::Dot) && !is(Some(at + 1), Token::Open);
        if is_variable && !names.contains(&&text[span.clone()]) {
            names.push(&text[span.clone()]);
        }
    }
    names
}

/// How tightly an operator holds what is on its left and on its right.
fn strength(operator: &str) -> (u8, u8) {
    match operator {
        "+" | "-" => (3, 4),
        "*" | "/" | "%" => (5, 6),
        "^" => (9, 8),
        _ => (1, 2),
    }
}

/// That of a minus in front, which a power goes before.
const NEGATION: u8 = 7;

fn operate(operator: &str, a: &Field, b: &Field) -> Field {
    match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => a.with(Op::Modulo, b),
        "^" => a.with(Op::Power, b),
        ">=" => a.reaches(b),
        "<=" => b.reaches(a),
        "<" => a.reaches(b).complement(),
        ">" => b.reaches(a).complement(),
        "==" => a.equals(b),
        _ => a.equals(b).complement(),
    }
}

impl<'a> Parser<'a> {
    /// A message that shows the place with a mark.
    fn error(&self, at: usize, message: &str) -> Error {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(at));
        let column = before.chars().count();
        let lead = String::from_iter(before.chars().skip(column.saturating_sub(SHOWN)));
        let rest = String::from_iter(after.chars().take(SHOWN));
        let [left, right] = [column > SHOWN, after.chars().count() > SHOWN].map(|is_cut| if is_cut { "…" } else { "" });
        format!("{message}, at character {}: {left}{lead}»{rest}{right}", column + 1).into()
    }

    fn place(&self) -> usize {
        self.tokens.last().map_or(self.text.len(), |(_, span)| span.start)
    }

    fn peek(&self, wanted: Token) -> Option<&'a str> {
        let text = self.text;
        self.tokens.last().filter(|(token, _)| *token == wanted).map(|(_, span)| &text[span.clone()])
    }

    fn take(&mut self, wanted: Token) -> Option<&'a str> {
        let text = self.peek(wanted)?;
        self.tokens.pop();
        Some(text)
    }

    fn close(&mut self) -> Result<()> {
        self.take(Token::Close).map(drop).ok_or_else(|| self.error(self.place(), "a closing bracket is missing"))
    }

    fn check_depth(&self, field: &Field) -> Result<()> {
        if field.depth() > MAX_DEPTH {
            return Err(self
                .error(self.place(), &format!("the formula is past the limit of {MAX_DEPTH} operations in a chain")));
        }
        Ok(())
    }

    fn expression(&mut self, least: u8) -> Result<Field> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(self.error(self.place(), &format!("the formula is nested past the limit of {MAX_NESTING}")));
        }
        let mut left = self.operand()?;
        while let Some(operator) = self.peek(Token::Operator).filter(|operator| strength(operator).0 >= least) {
            self.tokens.pop();
            left = operate(operator, &left, &self.expression(strength(operator).1)?);
            self.check_depth(&left)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Field> {
        let place = self.place();
        if let Some(sign @ ("-" | "+")) = self.peek(Token::Operator) {
            self.tokens.pop();
            let operand = self.expression(NEGATION)?;
            return Ok(if sign == "-" { operand * -1.0 } else { operand });
        }
        let mut field = if let Some(number) = self.take(Token::Number) {
            let number = number.parse::<f32>().ok().filter(|number| *number < 1e30);
            Field::number(number.ok_or_else(|| self.error(place, "this number is too large"))?)
        } else if let Some(name) = self.take(Token::Name) {
            self.name(name, place)?
        } else if self.take(Token::Open).is_some() {
            let inner = self.expression(0)?;
            self.close()?;
            inner
        } else {
            return Err(self.error(place, "a number, a name or a bracket is missing"));
        };
        while self.take(Token::Dot).is_some() {
            field = self.components(&field)?;
            self.check_depth(&field)?;
        }
        Ok(field)
    }

    /// One component, or a vector of two or three.
    fn components(&mut self, vector: &Field) -> Result<Field> {
        let place = self.place();
        let letters = self.take(Token::Name).unwrap_or_default();
        let axes: Option<Vec<usize>> =
            letters.chars().map(|letter| "xyz".find(letter).or("rgb".find(letter))).collect();
        match axes.as_deref() {
            _ if vector.width() == 1 => Err(self.error(place, "a number has no x, y or z")),
            Some(&[axis]) => Ok(vector.component(axis)),
            Some(axes @ ([_, _] | [_, _, _])) => {
                Ok(Field::vector(Vec::from_iter(axes.iter().map(|&axis| vector.component(axis)))))
            }
            _ => Err(self.error(place, "x, y or z is missing")),
        }
    }

    fn name(&mut self, name: &str, place: usize) -> Result<Field> {
        if self.take(Token::Open).is_none() {
            return match functions::all().find(|function| function.name == name) {
                _ if self.names.contains(&name) => (self.read)(name),
                Some(_) => Err(self.error(place, &format!("{name} needs brackets around what it takes"))),
                None => Err(self.error(
                    place,
                    &format!("there is no \"{name}\"; {}", suggestion(name, self.names.iter().copied())),
                )),
            };
        }
        let Some(function) = functions::all().find(|function| function.name == name) else {
            let known = suggestion(name, functions::all().map(|function| function.name));
            return Err(self.error(place, &format!("there is no function \"{name}\"; {known}")));
        };
        let mut arguments = vec![self.expression(0)?];
        while self.take(Token::Comma).is_some() {
            arguments.push(self.expression(0)?);
        }
        self.close()?;
        if arguments.len() != function.arguments {
            let wanted = kiln_graph::text::counted(function.arguments, "value");
            return Err(self.error(place, &format!("{name} takes {wanted}, not {}", arguments.len())));
        }
        if name.starts_with("vec") && arguments.iter().any(|argument| argument.width() > 1) {
            return Err(self.error(
                place,
                &format!("{name} takes {} numbers, not vectors", if name == "vec2" { "two" } else { "three" }),
            ));
        }
        Ok((function.build)(&arguments))
    }
}
