//! Prints the [run-time](crate::runtime) as the members of a class, in GDScript, JavaScript, C# or C++.
//!
//! It takes a plain subset of WGSL: `f32`, which becomes a double, `i32`, `bool` and `vec3f`; `&` and `|` on conditions,
//! which stop early once printed; `for` and `while`; and no division of integers. A `storage` array is a table that all
//! copies share, and a `private` variable is a copy's own state.

use std::fmt::Write;

use kiln_graph::{Result, fail};
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, BinaryOperator as Binary, Expression, Function, Handle, Literal};
use naga::{Module, ScalarKind, Statement, TypeInner, UnaryOperator};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::expressions::{Precedence, Printed, operator};
use super::syntax::{Syntax, Type};
use crate::Engine;

/// What an engine's template puts inside its class.
#[derive(Default, Serialize)]
pub struct Script {
    pub constants: Vec<Member>,
    pub tables: Vec<Member>,
    pub state: Vec<Member>,
    /// Not indented.
    pub methods: String,
}

#[derive(Serialize)]
pub struct Member {
    name: String,
    /// For a table or a list, that of its items.
    kind: Type,
    type_name: &'static str,
    is_list: bool,
    value: String,
}

struct Printer<'a> {
    module: &'a Module,
    syntax: Syntax,
}

struct Body<'a> {
    printer: &'a Printer<'a>,
    function: &'a Function,
    info: &'a FunctionInfo,
    /// The name of each expression that has been given one, and the text of each call.
    known: FxHashMap<Handle<Expression>, String>,
    locals: Vec<String>,
    text: String,
    depth: usize,
}

pub fn print(source: &str, engine: Engine) -> Result<Script> {
    let (module, info) = super::parse(source)?;
    Printer { module: &module, syntax: Syntax(engine) }.script(source, &info)
}

impl Printer<'_> {
    fn script(&self, source: &str, info: &ModuleInfo) -> Result<Script> {
        let mut script = Script::default();
        for (_, constant) in self.module.constants.iter() {
            script.constants.push(self.member(&constant.name, constant.ty, Some(constant.init))?);
        }
        for (_, global) in self.module.global_variables.iter() {
            let members = if global.space == AddressSpace::Private { &mut script.state } else { &mut script.tables };
            members.push(self.member(&global.name, global.ty, global.init)?);
        }
        for (handle, function) in self.module.functions.iter() {
            let name = function.name.as_deref().unwrap_or_default();
            if self.syntax.list_call(name).is_none() {
                let mut body = Body::new(self, function, &info[handle]);
                body.method().map_err(|error| error.at(name))?;
                script.methods += &super::comment(source, name).replace("//", self.syntax.comment());
                script.methods += &body.text;
                script.methods += self.syntax.gap_between_methods();
            }
        }
        Ok(script)
    }

    fn member(
        &self,
        name: &Option<String>,
        ty: Handle<naga::Type>,
        init: Option<Handle<Expression>>,
    ) -> Result<Member> {
        let inner = &self.module.types[ty].inner;
        let kind = self.kind(inner);
        Ok(Member {
            name: name.clone().unwrap_or_default(),
            kind,
            type_name: self.syntax.type_name(kind),
            is_list: matches!(inner, TypeInner::Array { .. }),
            value: match init {
                Some(init) => self.global_expression(init)?,
                None => self.syntax.zero(kind).to_owned(),
            },
        })
    }

    /// Of a value, or of what a pointer or an array holds.
    fn kind(&self, inner: &TypeInner) -> Type {
        match inner {
            TypeInner::Array { base, .. } | TypeInner::Pointer { base, .. } => {
                self.kind(&self.module.types[*base].inner)
            }
            TypeInner::Vector { .. } => Type::Vector,
            _ => match inner.scalar_kind() {
                Some(ScalarKind::Bool) => Type::Switch,
                Some(ScalarKind::Sint | ScalarKind::Uint) => Type::Integer,
                _ => Type::Number,
            },
        }
    }

    fn global_expression(&self, handle: Handle<Expression>) -> Result<String> {
        match self.module.global_expressions[handle] {
            Expression::Constant(constant) => self.global_expression(self.module.constants[constant].init),
            ref other => literal(other).map(|printed| printed.0),
        }
    }

    fn is_member(&self, name: &str) -> bool {
        let globals = self.module.global_variables.iter().map(|(_, global)| &global.name);
        let functions = self.module.functions.iter().map(|(_, function)| &function.name);
        globals.chain(functions).any(|own| own.as_deref() == Some(name))
    }
}

fn literal(expression: &Expression) -> Result<Printed> {
    match expression {
        Expression::Literal(Literal::U32(number)) => Ok(Printed(number.to_string(), Precedence::Whole)),
        other => super::expressions::literal(other),
    }
}

impl<'a> Body<'a> {
    fn new(printer: &'a Printer<'a>, function: &'a Function, info: &'a FunctionInfo) -> Self {
        Self { printer, function, info, known: FxHashMap::default(), locals: Vec::new(), text: String::new(), depth: 0 }
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{}{line}", self.printer.syntax.indent().repeat(self.depth)).ok();
    }

    fn statement(&mut self, text: &str) {
        self.line(&format!("{text}{}", self.printer.syntax.terminator()));
    }

    fn nested(&mut self, head: &str, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let syntax = self.printer.syntax;
        self.line(&format!("{head}{}", syntax.opening()));
        self.depth += 1;
        fill(self)?;
        self.depth -= 1;
        if let Some(closing) = syntax.closing() {
            self.line(closing);
        }
        Ok(())
    }

    /// Unreal's compiler refuses a name that hides a member.
    fn unshadowed<'n>(&self, name: &'n Option<String>) -> Result<&'n str> {
        match name.as_deref().unwrap_or_default() {
            name if self.printer.is_member(name) => fail!("internal error: \"{name}\" hides a member"),
            name => Ok(name),
        }
    }

    fn method(&mut self) -> Result<()> {
        let Self { printer, function, .. } = *self;
        let kind_of = |ty: Handle<naga::Type>| printer.kind(&printer.module.types[ty].inner);
        let mut parameters = Vec::new();
        for argument in &function.arguments {
            parameters.push(printer.syntax.parameter(self.unshadowed(&argument.name)?, kind_of(argument.ty)));
        }
        let result = function.result.as_ref().map(|result| kind_of(result.ty));
        let head = printer.syntax.method(function.name.as_deref().unwrap_or_default(), &parameters.join(", "), result);
        self.nested(&head, |body| {
            // They all stand at the top, so the counters of two loops need two names.
            for (_, local) in function.local_variables.iter() {
                let mut name = body.unshadowed(&local.name)?.to_owned();
                if body.locals.contains(&name) {
                    name = format!("{name}_{}", body.locals.len());
                }
                let kind = kind_of(local.ty);
                let value =
                    local.init.map_or(Ok(printer.syntax.zero(kind).to_owned()), |init| body.expression(init))?;
                body.statement(&printer.syntax.variable(&name, kind, &value));
                body.locals.push(name);
            }
            let mut statements = function.body.clone();
            if statements.len() > 1 {
                drop_last_returns(&mut statements);
            }
            body.block(&statements, &[])
        })
    }

    /// Declares an expression if the WGSL has a name for it.
    fn name(&mut self, handle: Handle<Expression>) -> Result<()> {
        if let Some(name) = self.function.named_expressions.get(&handle) {
            self.unshadowed(&Some(name.clone()))?;
            self.statement(&self.printer.syntax.variable(name, self.kind(handle), &self.expression(handle)?));
            self.known.insert(handle, name.clone());
        }
        Ok(())
    }

    /// `step` is what the loop around it does before each new round.
    fn block(&mut self, statements: &[Statement], step: &[Statement]) -> Result<()> {
        let syntax = self.printer.syntax;
        for statement in statements {
            match statement {
                Statement::Emit(range) => range.clone().try_for_each(|handle| self.name(handle))?,
                Statement::Block(inner) => self.block(inner, step)?,
                Statement::Call { function, arguments, result } => self.call(*function, arguments, *result)?,
                Statement::Store { pointer, value } => {
                    self.statement(&format!("{} = {}", self.expression(*pointer)?, self.expression(*value)?));
                }
                Statement::If { condition, accept, reject } => {
                    self.nested(&syntax.condition("if", &self.expression(*condition)?), |body| {
                        body.block(accept, step)
                    })?;
                    if !reject.is_empty() {
                        self.nested("else", |body| body.block(reject, step))?;
                    }
                }
                Statement::Loop { body, continuing, break_if: None } => self.while_loop(body, continuing)?,
                Statement::Continue => {
                    self.block(step, &[])?;
                    self.statement("continue");
                }
                Statement::Break => self.statement("break"),
                Statement::Return { value: None } => self.statement("return"),
                Statement::Return { value: Some(value) } => {
                    self.statement(&format!("return {}", self.expression(*value)?))
                }
                other => fail!("internal error: {other:?} cannot be printed"),
            }
        }
        Ok(())
    }

    /// naga has made the loop's test into an `if` that breaks.
    fn while_loop(&mut self, statements: &[Statement], step: &[Statement]) -> Result<()> {
        let test = statements.iter().position(|statement| matches!(statement, Statement::If { .. })).unwrap_or(0);
        let Some(Statement::If { condition, .. }) = statements.get(test) else {
            fail!("internal error: only `for` and `while` can be printed");
        };
        self.block(&statements[..test], &[])?;
        self.nested(&self.printer.syntax.condition("while", &self.expression(*condition)?), |body| {
            body.block(&statements[test + 1..], step)?;
            body.block(step, &[])
        })
    }

    /// A result that is used stands where it is used, so the WGSL must name that of a call which changes the state.
    fn call(
        &mut self,
        function: Handle<Function>,
        arguments: &[Handle<Expression>],
        result: Option<Handle<Expression>>,
    ) -> Result<()> {
        let syntax = self.printer.syntax;
        let name = self.printer.module.functions[function].name.as_deref().unwrap_or_default();
        let arguments: Vec<String> = arguments.iter().map(|&own| self.expression(own)).collect::<Result<_>>()?;
        let text = match syntax.list_call(name) {
            Some(form) => Syntax::fill(form, &arguments),
            None => format!("{}({})", syntax.member(name), arguments.join(", ")),
        };
        match result.filter(|result| self.info[*result].ref_count > 0) {
            Some(result) => {
                self.known.insert(result, text);
                self.name(result)?;
            }
            None => self.statement(&text),
        }
        Ok(())
    }

    fn inner_type(&self, handle: Handle<Expression>) -> &TypeInner {
        self.info[handle].ty.inner_with(&self.printer.module.types)
    }

    fn kind(&self, handle: Handle<Expression>) -> Type {
        self.printer.kind(self.inner_type(handle))
    }

    fn expression(&self, handle: Handle<Expression>) -> Result<String> {
        Ok(self.printed(handle)?.0)
    }

    fn whole(&self, handle: Handle<Expression>) -> Result<String> {
        Ok(self.printed(handle)?.within(Precedence::Whole))
    }

    fn filled(&self, form: &str, operands: &[Handle<Expression>]) -> Result<Printed> {
        let operands: Vec<String> = operands.iter().map(|&operand| self.whole(operand)).collect::<Result<_>>()?;
        Ok(Printed(Syntax::fill(form, &operands), Precedence::Whole))
    }

    fn printed(&self, handle: Handle<Expression>) -> Result<Printed> {
        let Printer { module, syntax } = *self.printer;
        let whole = |text: String| Ok(Printed(text, Precedence::Whole));
        if let Some(text) = self.known.get(&handle) {
            return whole(text.clone());
        }
        match self.function.expressions[handle] {
            ref own @ Expression::Literal(_) => literal(own),
            Expression::Constant(constant) => whole(module.constants[constant].name.clone().unwrap_or_default()),
            Expression::FunctionArgument(index) => {
                whole(self.function.arguments[index as usize].name.clone().unwrap_or_default())
            }
            Expression::GlobalVariable(global) => {
                whole(syntax.member(module.global_variables[global].name.as_deref().unwrap_or_default()))
            }
            Expression::LocalVariable(local) => whole(self.locals[local.index()].clone()),
            Expression::Load { pointer } => self.printed(pointer),
            Expression::ArrayLength(table) => self.filled(syntax.table_length(), &[table]),
            Expression::Access { base, index } => whole(format!("{}[{}]", self.whole(base)?, self.expression(index)?)),
            Expression::AccessIndex { base, index } if self.is_array(base) => {
                whole(format!("{}[{index}]", self.whole(base)?))
            }
            Expression::AccessIndex { base, index } => self.filled(syntax.component(index as usize), &[base]),
            Expression::Compose { ref components, .. } => self.filled(syntax.vector(), components),
            Expression::As { expr, .. } => self.filled(syntax.conversion(self.kind(handle)), &[expr]),
            Expression::Select { condition, accept, reject } => {
                self.filled(syntax.choice(), &[condition, accept, reject])
            }
            Expression::Unary { op: UnaryOperator::LogicalNot, expr } => self.filled("(!{0})", &[expr]),
            Expression::Unary { op: UnaryOperator::Negate, expr } if self.kind(expr) != Type::Vector => {
                self.filled("(-{0})", &[expr])
            }
            Expression::Binary { op, left, right } => self.binary(op, left, right),
            Expression::Math { fun, arg, arg1, arg2, .. } => match syntax.math(fun, self.kind(arg)) {
                Some(form) => self.filled(form, &Vec::from_iter([Some(arg), arg1, arg2].into_iter().flatten())),
                None => fail!("internal error: {fun:?} cannot be printed"),
            },
            ref other => fail!("internal error: {other:?} cannot be printed"),
        }
    }

    fn is_array(&self, pointer: Handle<Expression>) -> bool {
        let TypeInner::Pointer { base, .. } = self.inner_type(pointer) else { return false };
        matches!(self.printer.module.types[*base].inner, TypeInner::Array { .. })
    }

    fn binary(&self, op: Binary, left: Handle<Expression>, right: Handle<Expression>) -> Result<Printed> {
        if self.kind(left) == Type::Vector || op == Binary::Divide && self.kind(left) == Type::Integer {
            let Some(form) = self.printer.syntax.on_vector(op, self.kind(right)) else {
                fail!("internal error: {op:?} cannot be printed for these types")
            };
            return self.filled(form, &[left, right]);
        }
        let (sign, precedence) = operator(op, self.kind(left) == Type::Switch);
        let [on_left, on_right] = precedence.of_operands(sign);
        let [left, right] = [self.printed(left)?.within(on_left), self.printed(right)?.within(on_right)];
        Ok(Printed(format!("{left} {sign} {right}"), precedence))
    }
}

/// naga ends each path through a function with a return, which a reader can do without.
fn drop_last_returns(block: &mut naga::Block) {
    match block.last_mut() {
        Some(Statement::Return { value: None }) => block.cull(block.len() - 1..),
        Some(Statement::If { accept, reject, .. }) => {
            if accept.len() > 1 {
                drop_last_returns(accept);
            }
            drop_last_returns(reject);
        }
        _ => {}
    }
}
