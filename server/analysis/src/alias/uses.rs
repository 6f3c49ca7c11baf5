//! The uses of each argument and instruction.

use ir_grammar::{Function, Id, ValueId};

#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub(crate) user: ValueId,
    pub(crate) operand: u32,
}

pub(crate) struct Uses {
    starts: Vec<u32>,
    uses: Vec<Use>,
}

impl Uses {
    pub(crate) fn new(function: &Function) -> Self {
        let mut starts = vec![0u32; function.values.len() + 1];
        for user in function.instructions() {
            function.operands(user).iter().for_each(|used| starts[used.index()] += 1);
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Each slot holds its group's end, and is counted down to its start.
        let mut uses = vec![Use { user: ValueId::from_index(0), operand: 0 }; total as usize];
        for user in function.instructions() {
            for (used, operand) in function.operands(user).iter().zip(0..) {
                starts[used.index()] -= 1;
                uses[starts[used.index()] as usize] = Use { user, operand };
            }
        }
        Self { starts, uses }
    }

    /// The last in the text comes first, as in LLVM.
    pub(crate) fn of(&self, value: ValueId) -> &[Use] {
        &self.uses[self.starts[value.index()] as usize..self.starts[value.index() + 1] as usize]
    }
}
