//! A function's statements. Variables are declared where they get their first value, and loops become `for` again.

use std::fmt::Write;

use kiln_graph::{Result, fail};
use naga::valid::FunctionInfo;
use naga::{Block, Expression, Function, Handle, LocalVariable, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Printer;

pub(super) struct Body<'a> {
    pub printer: &'a Printer<'a>,
    pub function: &'a Function,
    pub info: &'a FunctionInfo,
    /// The name of each expression that has been given one, and the text of each call.
    pub known: FxHashMap<Handle<Expression>, String>,
    declared: FxHashSet<Handle<LocalVariable>>,
    /// The variables that loops count with, each with its declaration once that is known.
    counters: FxHashMap<Handle<LocalVariable>, Option<String>>,
    text: String,
    depth: usize,
}

impl<'a> Body<'a> {
    pub fn new(printer: &'a Printer<'a>, handle: Handle<Function>) -> Self {
        Self {
            printer,
            function: &printer.module.functions[handle],
            info: &printer.info[handle],
            known: FxHashMap::default(),
            declared: FxHashSet::default(),
            counters: FxHashMap::default(),
            text: String::new(),
            depth: 1,
        }
    }

    pub fn print(mut self) -> Result<String> {
        let function = self.function;
        self.find_counters(&function.body);
        for (handle, local) in function.local_variables.iter() {
            if let Some(first) = local.init {
                self.declare(handle, first)?;
            }
        }
        self.block(&function.body)?;
        Ok(self.text)
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{}{line}", "    ".repeat(self.depth)).ok();
    }

    fn local(&self, pointer: Handle<Expression>) -> Option<Handle<LocalVariable>> {
        if let Expression::LocalVariable(local) = self.function.expressions[pointer] { Some(local) } else { None }
    }

    fn find_counters(&mut self, block: &Block) {
        for statement in block {
            match statement {
                Statement::Block(inner) => self.find_counters(inner),
                Statement::If { accept, reject, .. } => {
                    self.find_counters(accept);
                    self.find_counters(reject);
                }
                Statement::Loop { body, continuing, .. } => {
                    if let Some(Statement::Store { pointer, .. }) = continuing.last() {
                        self.counters.extend(self.local(*pointer).map(|counter| (counter, None)));
                    }
                    self.find_counters(body);
                }
                _ => {}
            }
        }
    }

    fn declare(&mut self, handle: Handle<LocalVariable>, value: Handle<Expression>) -> Result<()> {
        let local = &self.function.local_variables[handle];
        let declared = self.printer.declaration(local.ty, local.name.as_deref().unwrap_or_default());
        let text = format!("{declared} = {}", self.expression(value)?);
        self.declared.insert(handle);
        match self.counters.get_mut(&handle) {
            Some(start) => *start = Some(text),
            None => self.line(&format!("{text};")),
        }
        Ok(())
    }

    /// Declares an expression if the WGSL has a name for it.
    fn name(&mut self, handle: Handle<Expression>) -> Result<()> {
        if let Some(name) = self.function.named_expressions.get(&handle) {
            self.line(&format!("{} {name} = {};", self.type_name(handle), self.expression(handle)?));
            self.known.insert(handle, name.clone());
        }
        Ok(())
    }

    fn nested(&mut self, statements: &[Statement]) -> Result<()> {
        self.depth += 1;
        self.block(statements)?;
        self.depth -= 1;
        Ok(())
    }

    fn block(&mut self, statements: &[Statement]) -> Result<()> {
        for statement in statements {
            match statement {
                Statement::Emit(range) => range.clone().try_for_each(|handle| self.name(handle))?,
                Statement::Block(inner) => self.block(inner)?,
                // The library's functions change nothing, so a call can stand where its result is used.
                Statement::Call { function, arguments, result: Some(result) } => {
                    let name = self.printer.module.functions[*function].name.as_deref().unwrap_or_default();
                    let arguments = [self.list(arguments)?, self.printer.passed_names(*function)].concat();
                    self.known.insert(*result, format!("{name}({})", arguments.join(", ")));
                    self.name(*result)?;
                }
                Statement::Store { pointer, value } => match self.local(*pointer) {
                    Some(local) if !self.declared.contains(&local) => self.declare(local, *value)?,
                    _ => self.line(&format!("{};", self.assignment(&self.expression(*pointer)?, *value)?)),
                },
                Statement::If { condition, accept, reject } => {
                    self.line(&format!("if ({}) {{", self.expression(*condition)?));
                    self.nested(accept)?;
                    if !reject.is_empty() {
                        self.line("} else {");
                        self.nested(reject)?;
                    }
                    self.line("}");
                }
                Statement::Loop { body, continuing, break_if: None } => self.for_loop(body, continuing)?,
                Statement::Break => self.line("break;"),
                Statement::Return { value: Some(value) } => self.line(&format!("return {};", self.expression(*value)?)),
                other => fail!("internal error: {other:?} cannot be printed"),
            }
        }
        Ok(())
    }

    /// naga has made the loop's test into an `if` that breaks, and its step into the block that continues it.
    fn for_loop(&mut self, body: &Block, continuing: &Block) -> Result<()> {
        let test = body.iter().position(|statement| !matches!(statement, Statement::Emit(_))).unwrap_or(0);
        let (Some(Statement::If { condition, accept, .. }), Some(Statement::Store { pointer, value })) =
            (body.get(test), continuing.last())
        else {
            fail!("internal error: only a `for` loop can be printed");
        };
        let start = self.local(*pointer).and_then(|counter| self.counters.get(&counter)?.clone());
        let Some(start) = start.filter(|_| accept.is_empty()) else {
            fail!("internal error: a `for` loop must declare its counter");
        };
        let step = self.assignment(&self.expression(*pointer)?, *value)?;
        self.line(&format!("for ({start}; {}; {step}) {{", self.expression(*condition)?));
        self.nested(&body[test + 1..])?;
        self.line("}");
        Ok(())
    }
}
