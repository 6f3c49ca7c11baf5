//! What instructions, memory, pointers and places are called.

use ir_grammar::{Identifier, Kind, ValueId};
use memssa_analysis::alias::underlying_object;
use memssa_analysis::cfg::LoopId;
use memssa_analysis::summaries::Site;
use memssa_document::markup::{Inline, capitalized, code, compose, series, words};
use memssa_document::{global_name, short_name};
use memssa_source::{
    Language, Role, SourceName, access_name, definition_source, integer_name, is_library_loop,
    loop_source, own_frame, pointee_name, pointer_name,
};

use super::Prose;

/// The origins of one pointer that are named.
const MOST_ORIGINS: usize = 2;

impl Prose<'_, '_> {
    /// A link to an instruction: `deflate.c:12`, or without debug information "line 34".
    pub fn place(&self, instruction: ValueId) -> Vec<Inline> {
        let function = self.function;
        let offset = function.locate(function.ir().source.values[instruction].opcode).start;
        if let Some(frame) = own_frame(function, instruction) {
            return vec![Inline::Source { text: frame.place(), offset }];
        }
        // Beside places in the source, a bare "line" would be taken for one of them.
        let kind = if definition_source(function).is_some() { "IR line" } else { "line" };
        let text = format!("{kind} {}", function.item.document.line_number(offset) + 1);
        vec![Inline::Link { text, offset }]
    }

    pub fn the_loop(&self, id: LoopId) -> Vec<Inline> {
        let function = self.function;
        let header = function.flow().loops().header(id);
        let offset = function.locate(function.ir().source.labels[header]).start;
        let place = match loop_source(function, header) {
            Some(start) => Inline::Source { text: start.place(), offset },
            None => {
                Inline::Link { text: format!("%{}", function.ir().blocks[header].name), offset }
            }
        };
        let owner = if is_library_loop(function, id) { "the library's" } else { "the" };
        compose("{} loop at {}", [words(owner), vec![place]])
    }

    /// What a plain access or a memory intrinsic touches.
    pub fn memory(&self, instruction: ValueId, name: Option<&SourceName>) -> Vec<Inline> {
        let ir = self.function.ir();
        let pointer =
            ir.pointer_operand(instruction).or(ir.call_arguments(instruction).first().copied());
        // Without debug information, `*p` says no more than the IR's own `%p`.
        let is_telling =
            |it: &&SourceName| self.language != Language::Unknown || it.expression.contains("->");
        match (name.filter(is_telling), pointer) {
            (Some(name), _) => name.inlines(),
            (None, Some(pointer))
                if matches!(ir[pointer].kind, Kind::Global(_) | Kind::Alloca { .. }) =>
            {
                vec![self.function.value(pointer)]
            }
            (None, Some(pointer)) => {
                compose("the memory at {}", [vec![self.function.value(pointer)]])
            }
            (None, None) => words("memory"),
        }
    }

    /// Such as "the store to `s->count`" or "the call to `bump`".
    pub fn action(&self, instruction: ValueId) -> Vec<Inline> {
        let (function, ir) = (self.function, self.function.ir());
        let memory = || self.memory(instruction, access_name(function, instruction).as_ref());
        let opcode = || code(function.text(ir.source.values[instruction].opcode));
        match (&ir[instruction].kind, ir.intrinsic(instruction)) {
            (Kind::Store(_) | Kind::Load(_), _) if self.language == Language::Unknown => {
                code(function.quote(instruction))
            }
            (Kind::Store(_), _) => compose("the store to {}", [memory()]),
            (Kind::Load(_), _) => compose("the load of {}", [memory()]),
            (Kind::AtomicRmw(_) | Kind::CmpXchg(_), _) => {
                compose("the atomic update of {}", [memory()])
            }
            (_, Some(name @ ("memcpy" | "memmove" | "memset"))) => {
                compose("the {} to {}", [code(name), memory()])
            }
            (Kind::Call(_), _) => self.call(instruction),
            (Kind::Branch | Kind::Switch, _) => words("the branch"),
            _ => compose("the {}", [opcode()]),
        }
    }

    /// An action with its place.
    pub fn cite(&self, instruction: ValueId) -> Vec<Inline> {
        compose("{} ({})", [self.action(instruction), self.place(instruction)])
    }

    /// An instruction inside a callee, with its place.
    pub(super) fn cite_site(&self, site: &Site) -> Option<Vec<Inline>> {
        let callee = self.callee(&site.function)?;
        let prose = Prose::new(&callee);
        // A library's private names would tell its user nothing.
        Some(match own_frame(&callee, site.instruction).filter(|it| it.is_in_library()) {
            Some(_) => compose("the library's code ({})", [prose.place(site.instruction)]),
            None => prose.cite(site.instruction),
        })
    }

    fn call(&self, call: ValueId) -> Vec<Inline> {
        let (function, ir) = (self.function, self.function.ir());
        let Some(callee) = ir.callee(call) else { return words("the call") };
        let slot = matches!(ir[callee].kind, Kind::Load(_))
            .then(|| access_name(function, callee))
            .flatten();
        match (&ir[callee].kind, slot) {
            (Kind::Global(_), _) => compose("the call to {}", [self.callee_name(call)]),
            (Kind::InlineAssembly { .. }, _) => words("the inline assembly"),
            (_, Some(slot)) if slot.role == Role::VtableSlot => words("the virtual call"),
            (_, Some(slot)) => compose("the call through {}", [slot.inlines()]),
            (_, None) => compose("the call through {}", [self.pointer(callee, call)]),
        }
    }

    pub fn callee_name(&self, call: ValueId) -> Vec<Inline> {
        let ir = self.function.ir();
        match ir.callee(call).and_then(|callee| ir.global(callee)) {
            Some(global) => self.function_name(&global.name),
            None => words("the callee"),
        }
    }

    /// Without its `@` where the reader thinks of the source.
    pub(super) fn function_name(&self, name: &Identifier) -> Vec<Inline> {
        match name.text().filter(|_| self.language != Language::Unknown) {
            Some(symbol) => code(short_name(symbol)),
            None => code(global_name(name)),
        }
    }

    /// A pointer as the source names it at `at`, or else as the IR does.
    pub(super) fn pointer(&self, pointer: ValueId, at: ValueId) -> Vec<Inline> {
        let name =
            pointer_name(self.function, pointer, at).filter(|_| self.language != Language::Unknown);
        name.map_or_else(|| vec![self.function.value(pointer)], |it| it.inlines())
    }

    /// The object behind a pointer, such as `*s`, if the source has an expression for it.
    pub(super) fn pointee(&self, pointer: ValueId, at: ValueId) -> Option<Vec<Inline>> {
        let name = pointee_name(self.function, pointer, at)
            .filter(|_| self.language != Language::Unknown)?;
        matches!(name.role, Role::Plain).then(|| name.inlines())
    }

    /// What a pointer leads into, if it was loaded from a container.
    pub(super) fn buffer(&self, pointer: ValueId, at: ValueId) -> Option<Vec<Inline>> {
        let name = pointer_name(self.function, pointer, at)?;
        let container =
            name.container.filter(|_| matches!(name.role, Role::Data | Role::Length))?;
        Some(compose("the buffer of {}", [code(container.expression)]))
    }

    /// Whether an origin is an object, and not a pointer to one.
    pub(super) fn is_object(&self, origin: ValueId) -> bool {
        matches!(self.function.ir()[origin].kind, Kind::Global(_) | Kind::Alloca { .. })
    }

    /// Such as "`%buf` or the result of `@next` (line 40)".
    pub(super) fn origins(&self, origins: &[ValueId], at: ValueId) -> Vec<Inline> {
        let mut names: Vec<Vec<Inline>> = Vec::new();
        for &origin in origins {
            let name = self.origin(origin, at);
            if names.contains(&name) {
                continue;
            }
            if names.len() == MOST_ORIGINS {
                names.push(words("another"));
                break;
            }
            names.push(name);
        }
        if names.is_empty() { words("a pointer of many origins") } else { series(names, "or") }
    }

    /// Where a pointer comes from.
    pub fn origin(&self, origin: ValueId, at: ValueId) -> Vec<Inline> {
        let (function, ir) = (self.function, self.function.ir());
        let name = match ir[origin].kind {
            _ if self.language == Language::Unknown => None,
            Kind::Global(_) | Kind::Alloca { .. } => pointee_name(function, origin, at),
            Kind::Load(_) => {
                let own = pointer_name(function, origin, at).filter(|it| it.role != Role::Part);
                own.or_else(|| access_name(function, origin))
            }
            _ => pointer_name(function, origin, at),
        };
        let own = vec![function.value(origin)];
        match (name, &ir[origin].kind) {
            (Some(name), _) => name.inlines(),
            (None, Kind::Load(_)) => compose(
                "{}, a pointer loaded from {},",
                [own, vec![function.value(underlying_object(ir, ir.operands(origin)[0]))]],
            ),
            (None, Kind::Call(_)) => compose("the result of {}", [self.cite(origin)]),
            (None, _) => own,
        }
    }

    /// `None` for a number that would tell nothing to one who reads the source.
    pub(super) fn integer(&self, value: ValueId, at: ValueId) -> Option<Vec<Inline>> {
        match self.language {
            Language::Unknown => Some(vec![self.function.value(value)]),
            _ => integer_name(self.function, value, at).map(code),
        }
    }
}

/// Ends a sentence. An aside that it ends with needs no comma then.
pub(super) fn sentence(mut inlines: Vec<Inline>) -> Vec<Inline> {
    inlines.push(".".into());
    inlines.dedup_by(|next, last| {
        let (Inline::Text(next), Inline::Text(last)) = (next, last) else { return false };
        let is_doubled = last.ends_with(',') && next.starts_with(['.', ',', ';']);
        if is_doubled {
            last.pop();
            last.push_str(next);
        }
        is_doubled
    });
    capitalized(inlines)
}
