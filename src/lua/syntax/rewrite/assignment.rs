//! Marks assignments, so that those in a GPU body can be undone and merged. `flow/places.luau` defines the markers.

use std::ops::Range;

use super::chain::{Chain, Index, Key, Step};
use super::operand::Operand;
use super::rewriter::{IS_STAGED, Marker, Rewriter};
use super::tokens::{Result, Token};
use crate::lua::observer::SpotKind;

impl<'a> Rewriter<'a> {
    /// Marks the values of a statement. The operation that gives each takes the name at its position, if there is one.
    pub fn named_expressions(&mut self, names: &[Option<&str>]) -> Result<Vec<Operand>> {
        let mut values = Vec::new();
        while values.is_empty() || self.tokens.skip(",") {
            let value = self.expression()?;
            if let Some(Some(name)) = names.get(values.len()) {
                self.name_last_site(value.range(), name);
            }
            values.push(value);
        }
        Ok(values)
    }

    /// Notes that the result of the last site goes to a variable, if that site covers just these bytes.
    pub fn name_last_site(&mut self, bytes: Range<usize>, name: &str) {
        if let Some(site) = self.sites.last_mut().filter(|site| site.extent == bytes) {
            site.variable = Some(name.into());
        }
    }

    pub fn assignment(&mut self, first: Chain<'a>) -> Result<()> {
        let mut targets = vec![first];
        while self.tokens.skip(",") {
            targets.push(self.chain()?);
        }
        self.tokens.expect("=")?;
        let names: Vec<_> = targets.iter().map(Chain::name).collect();
        let last = *self.named_expressions(&names)?.last().expect("an assignment has a value");
        // The stores happen after the last value is computed. A proxy notes its own site. The other fields share
        // the site of the first.
        let field = targets.iter().find_map(|target| match &target.last {
            Step::Index(index) if !has_proxy(target) => Some((target.operand.start, index.at)),
            _ => None,
        });
        if let Some((start, at)) = field {
            self.mark(last.marker(), at, start..last.end, last.range());
        }
        self.mark_targets(&targets);
        Ok(())
    }

    pub fn compound_assignment(&mut self, target: Chain<'a>) -> Result<()> {
        if let Step::Name(name) = target.last {
            self.scopes.read(name.text, name.start);
        }
        let at = self.tokens.take().start;
        let value = self.expression()?;
        self.mark(Marker::One, at, target.operand.start..value.end, value.range());
        target.name().into_iter().for_each(|name| self.name_last_site(target.operand.start..value.end, name));
        self.mark_targets(&[target]);
        Ok(())
    }

    /// Marks what follows `function` in a statement that begins at the byte `start`. It assigns to its name.
    pub fn function_statement(&mut self, start: usize) -> Result<()> {
        let mut path = vec![self.tokens.name()?];
        while self.tokens.skip(".") {
            path.push(self.tokens.name()?);
        }
        let method = if self.tokens.skip(":") { Some(self.tokens.name()?) } else { None };
        path.extend(method);
        self.function(method)?;
        match &path[..] {
            [owners @ .., name] if !owners.is_empty() => {
                self.scopes.read(owners[0].text, owners[0].start);
                let owner = owners.iter().map(|owner| owner.text).collect::<Vec<_>>().join(".");
                let site = self.site(name.start, owners[0].start..name.range().end);
                self.edits.open(start, format_args!(" _jess_touch({site},{owner},\"{}\");", name.text));
            }
            names => self.mark_names(start, names),
        }
        Ok(())
    }

    /// Marks the targets of the statement that has just ended.
    fn mark_targets(&mut self, targets: &[Chain<'a>]) {
        let mut names = Vec::new();
        for target in targets {
            match &target.last {
                Step::Name(name) => names.push(*name),
                Step::Index(index) => self.mark_field(target, index),
                Step::Call | Step::Other => {}
            }
        }
        self.mark_names(targets[0].operand.start, &names);
    }

    /// `a.b = c` becomes `into(site, a).b = c`. That marker gives `a`, or a proxy that sees the store.
    ///
    /// If `b` could be a swizzle or an index, the store may give the place that holds `a` a new vector. So that place is passed too.
    fn mark_field(&mut self, target: &Chain, index: &Index) {
        let (site, base) = (self.site(index.at, target.operand.range()), index.base.clone());
        if has_proxy(target) {
            self.wrap_if_quick("_jess_plain", base.clone());
        }
        match target.holder.as_deref().map(|holder| (holder, &holder.last)) {
            Some((_, Step::Name(name))) => {
                self.scopes.read(name.text, name.start);
                self.edits.open(base.start, format_args!(" _jess_lanes({site},"));
                self.scopes.assign_part(name.text, base.end, &mut self.edits);
            }
            Some((_, Step::Index(holder))) => {
                self.edits.open(base.start, format_args!(" _jess_within({site},"));
                match holder.key {
                    Key::Name(name) => {
                        self.edits.replace(holder.opener, ",");
                        self.edits.open(name.start, "\"");
                        self.edits.close(base.end, "\")");
                    }
                    Key::Computed(_, closer) => {
                        self.edits.replace(holder.opener, ",");
                        self.edits.replace(closer, ")");
                    }
                }
            }
            _ if has_proxy(target) => {
                self.wrap_in("_jess_keyed", &site, base);
            }
            _ => self.wrap_in("_jess_into", &site, base),
        }
    }

    /// Tells the runtime of each variable that the statement from the byte `start` has assigned to, and its old value.
    fn mark_names(&mut self, start: usize, names: &[Token]) {
        let (mut before, mut after) = (String::new(), String::new());
        for (position, name) in names.iter().enumerate() {
            let place = self.scopes.assign(name.text);
            let birth = place.split(',').next().unwrap_or(&place);
            let site = self.site(name.start, name.range());
            self.name_last_site(name.range(), name.text);
            before += &format!("local _jess_old{position}={};", name.text);
            after += &format!(
                " if {IS_STAGED} and _jess_changed({birth})then _jess_note({site},_jess_old{position},{place})end"
            );
        }
        if !before.is_empty() {
            self.edits.open(start, format_args!(" do {before}"));
            self.edits.close(self.tokens.end, format_args!("{after} end "));
        }
        self.watch_names(SpotKind::Value, names);
    }
}

/// Whether the marker of a target always gives a proxy. It does where the store could be to a part of a shader value.
fn has_proxy(target: &Chain) -> bool {
    target.holder.is_some()
}
