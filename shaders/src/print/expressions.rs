//! Expressions, with only the brackets that they need.

use kiln_graph::{Result, fail};
use naga::{
    BinaryOperator, DerivativeAxis, Expression, Handle, Literal, SampleLevel, ScalarKind, TypeInner, UnaryOperator,
};

use super::statements::Body;

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Choice,
    /// Logic and bits, which always get brackets inside another operation.
    Logic,
    Comparison,
    Sum,
    Product,
    Prefix,
    Whole,
}

impl Precedence {
    /// The least precedence that an operator's left and right operands need to go without brackets.
    pub fn of_operands(self, sign: &str) -> [Self; 2] {
        match self {
            Self::Sum => [Self::Sum, Self::Product],
            Self::Product => [Self::Product, Self::Prefix],
            _ if matches!(sign, "&&" | "||") => [Self::Comparison; 2],
            Self::Comparison => [Self::Sum; 2],
            _ => [Self::Prefix; 2],
        }
    }
}

pub(super) struct Printed(pub String, pub Precedence);

impl Printed {
    pub fn within(self, least: Precedence) -> String {
        if self.1 < least { format!("({})", self.0) } else { self.0 }
    }
}

pub(super) fn literal(expression: &Expression) -> Result<Printed> {
    let text = match expression {
        // Godot wants a point in every float.
        Expression::Literal(Literal::F32(number)) => match format!("{number:?}") {
            text if text.contains('.') => text,
            text => text.replace('e', ".0e"),
        },
        Expression::Literal(Literal::I32(number)) => number.to_string(),
        Expression::Literal(Literal::U32(number)) => format!("{number}u"),
        Expression::Literal(Literal::Bool(is_true)) => is_true.to_string(),
        other => fail!("internal error: {other:?} cannot be printed"),
    };
    let precedence = if text.starts_with('-') { Precedence::Prefix } else { Precedence::Whole };
    Ok(Printed(text, precedence))
}

pub(super) fn operator(op: BinaryOperator, is_logic: bool) -> (&'static str, Precedence) {
    use BinaryOperator as B;
    match op {
        B::Add => ("+", Precedence::Sum),
        B::Subtract => ("-", Precedence::Sum),
        B::Multiply => ("*", Precedence::Product),
        B::Divide => ("/", Precedence::Product),
        B::Modulo => ("%", Precedence::Product),
        B::Equal => ("==", Precedence::Comparison),
        B::NotEqual => ("!=", Precedence::Comparison),
        B::Less => ("<", Precedence::Comparison),
        B::LessEqual => ("<=", Precedence::Comparison),
        B::Greater => (">", Precedence::Comparison),
        B::GreaterEqual => (">=", Precedence::Comparison),
        B::And if !is_logic => ("&", Precedence::Logic),
        B::InclusiveOr if !is_logic => ("|", Precedence::Logic),
        B::And | B::LogicalAnd => ("&&", Precedence::Logic),
        B::InclusiveOr | B::LogicalOr => ("||", Precedence::Logic),
        B::ExclusiveOr => ("^", Precedence::Logic),
        B::ShiftLeft => ("<<", Precedence::Logic),
        B::ShiftRight => (">>", Precedence::Logic),
    }
}

impl Body<'_> {
    pub fn expression(&self, handle: Handle<Expression>) -> Result<String> {
        Ok(self.printed(handle)?.0)
    }

    pub fn list(&self, handles: &[Handle<Expression>]) -> Result<Vec<String>> {
        handles.iter().map(|&handle| self.expression(handle)).collect()
    }

    fn whole(&self, handle: Handle<Expression>) -> Result<String> {
        Ok(self.printed(handle)?.within(Precedence::Whole))
    }

    fn inner_type(&self, handle: Handle<Expression>) -> &TypeInner {
        self.info[handle].ty.inner_with(&self.printer.module.types)
    }

    pub fn type_name(&self, handle: Handle<Expression>) -> String {
        match self.info[handle].ty.handle() {
            Some(ty) => self.printer.type_name(ty),
            None => self.printer.dialect.type_name(self.inner_type(handle)),
        }
    }

    fn printed(&self, handle: Handle<Expression>) -> Result<Printed> {
        if let Some(text) = self.known.get(&handle) {
            return Ok(Printed(text.clone(), Precedence::Whole));
        }
        let module = self.printer.module;
        match self.function.expressions[handle] {
            ref own @ Expression::Literal(_) => literal(own),
            Expression::Constant(constant) => literal(&module.global_expressions[module.constants[constant].init]),
            Expression::Load { pointer } => self.printed(pointer),
            Expression::Binary { op, left, right } => self.binary(op, left, right),
            Expression::Unary { op, expr } => {
                let sign = match op {
                    UnaryOperator::Negate => "-",
                    UnaryOperator::LogicalNot => "!",
                    UnaryOperator::BitwiseNot => "~",
                };
                Ok(Printed(format!("{sign}{}", self.whole(expr)?), Precedence::Prefix))
            }
            Expression::Select { condition, accept, reject } => {
                let [condition, accept, reject] = [condition, accept, reject]
                    .map(|own| self.printed(own).map(|own| own.within(Precedence::Comparison)));
                Ok(Printed(format!("{} ? {} : {}", condition?, accept?, reject?), Precedence::Choice))
            }
            _ => Ok(Printed(self.name_or_call(handle)?, Precedence::Whole)),
        }
    }

    fn name_or_call(&self, handle: Handle<Expression>) -> Result<String> {
        let dialect = self.printer.dialect;
        Ok(match self.function.expressions[handle] {
            Expression::FunctionArgument(index) => {
                self.function.arguments[index as usize].name.clone().unwrap_or_default()
            }
            Expression::GlobalVariable(global) => self.printer.global_name(global),
            Expression::LocalVariable(local) => self.function.local_variables[local].name.clone().unwrap_or_default(),
            Expression::Compose { ty, ref components } => {
                let name = self.printer.type_name(ty);
                let is_struct = matches!(self.inner_type(handle), TypeInner::Struct { .. });
                let name = if is_struct { dialect.constructor_name(&name) } else { name };
                format!("{name}({})", self.list(components)?.join(", "))
            }
            Expression::Splat { size, value } => {
                dialect.splat(&self.type_name(handle), size as usize, &self.expression(value)?)
            }
            Expression::Access { base, index } => format!("{}[{}]", self.whole(base)?, self.expression(index)?),
            Expression::AccessIndex { base, index } => self.whole(base)? + &self.accessor(base, index as usize),
            Expression::Swizzle { size, vector, pattern } => {
                let letters = pattern[..size as usize].iter().map(|&axis| char::from(b"xyzw"[axis as usize]));
                format!("{}.{}", self.whole(vector)?, String::from_iter(letters))
            }
            Expression::Math { fun, arg, arg1, arg2, .. } => {
                let arguments = self.list(&Vec::from_iter([Some(arg), arg1, arg2].into_iter().flatten()))?;
                dialect.math(fun, &arguments.join(", ")).ok_or(format!("internal error: {fun:?} cannot be printed"))?
            }
            Expression::As { expr, kind: ScalarKind::Float, convert: None } => {
                format!("{}({})", dialect.float_from_bits(), self.expression(expr)?)
            }
            Expression::As { expr, convert: Some(_), .. } => {
                format!("{}({})", self.type_name(handle), self.expression(expr)?)
            }
            Expression::Derivative { axis, expr, .. } if axis != DerivativeAxis::Width => {
                format!("{}({})", dialect.derivative(axis == DerivativeAxis::X), self.expression(expr)?)
            }
            Expression::ImageQuery { image, .. } => dialect.size(&self.expression(image)?),
            Expression::ImageLoad { image, coordinate, .. } => {
                dialect.load(&self.expression(image)?, &self.expression(coordinate)?)
            }
            Expression::ImageSample { image, coordinate, level, .. } => dialect.sample(
                &self.expression(image)?,
                &self.expression(coordinate)?,
                matches!(level, SampleLevel::Auto),
            ),
            ref other => fail!("internal error: {other:?} cannot be printed"),
        })
    }

    fn binary(&self, op: BinaryOperator, left: Handle<Expression>, right: Handle<Expression>) -> Result<Printed> {
        let (sign, precedence) = operator(op, self.inner_type(left).scalar_kind() == Some(ScalarKind::Bool));
        let [least_on_left, least_on_right] = precedence.of_operands(sign);
        // WGSL's parser repeats a number beside a vector, which these languages do by themselves.
        let bare = |own: Handle<Expression>, other: Handle<Expression>| match self.function.expressions[own] {
            Expression::Splat { value, .. } if !self.known.contains_key(&own) && self.is_float_vector(other) => value,
            _ => own,
        };
        let left_text = self.printed(bare(left, right))?.within(least_on_left);
        let right_text = self.printed(bare(right, left))?.within(least_on_right);
        Ok(Printed(format!("{left_text} {sign} {right_text}"), precedence))
    }

    /// Whether it is a vector of floats, and no splat of one number.
    fn is_float_vector(&self, handle: Handle<Expression>) -> bool {
        let is_splat = matches!(self.function.expressions[handle], Expression::Splat { .. });
        !is_splat
            && matches!(self.inner_type(handle), TypeInner::Vector { scalar, .. } if scalar.kind == ScalarKind::Float)
    }

    fn accessor(&self, base: Handle<Expression>, index: usize) -> String {
        let ty = match self.inner_type(base) {
            TypeInner::Pointer { base, .. } => &self.printer.module.types[*base].inner,
            other => other,
        };
        match ty {
            TypeInner::Struct { members, .. } => format!(".{}", members[index].name.as_deref().unwrap_or_default()),
            TypeInner::Array { .. } => format!("[{index}]"),
            _ => format!(".{}", &"xyzw"[index..=index]),
        }
    }

    /// `target = value`, or `target += …` where the value starts from the target.
    pub fn assignment(&self, target: &str, value: Handle<Expression>) -> Result<String> {
        if let Expression::Binary { op, left, right } = self.function.expressions[value]
            && let (sign, Precedence::Sum | Precedence::Product) = operator(op, false)
            && !self.known.contains_key(&value)
            && self.expression(left)? == target
        {
            return Ok(format!("{target} {sign}= {}", self.expression(right)?));
        }
        Ok(format!("{target} = {}", self.expression(value)?))
    }
}
