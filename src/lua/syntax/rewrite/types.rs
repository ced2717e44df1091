//! Steps over types and attributes. They never run, so they get no markers.

use super::tokens::{Kind, Result, Tokens};

impl Tokens<'_> {
    /// Steps over `: type`, if that comes next.
    pub fn skip_annotation(&mut self) -> Result<()> {
        if self.skip(":") { self.skip_type() } else { Ok(()) }
    }

    /// Steps over a type, or a pack of types such as a function returns.
    pub fn skip_type(&mut self) -> Result<()> {
        // A union or an intersection may start with its operator.
        _ = self.skip("|") || self.skip("&");
        loop {
            self.skip_simple_type()?;
            while self.skip("?") {}
            if !self.skip("|") && !self.skip("&") {
                return Ok(());
            }
        }
    }

    fn skip_simple_type(&mut self) -> Result<()> {
        match (self.current.kind, self.current.text) {
            (_, "...") => {
                self.take();
                self.skip_type()
            }
            (_, "{") => self.skip_brackets(),
            (_, "(" | "<") => {
                self.skip_generics()?;
                self.skip_brackets()?;
                if self.skip("->") { self.skip_type() } else { Ok(()) }
            }
            (_, "typeof") if self.following.text == "(" => {
                self.take();
                self.skip_brackets()
            }
            (Kind::String, _) | (_, "nil" | "true" | "false") => {
                self.take();
                Ok(())
            }
            _ => {
                self.name()?;
                if self.skip(".") {
                    self.name()?;
                }
                if self.skip("...") { Ok(()) } else { self.skip_generics() }
            }
        }
    }

    /// Steps over `<...>`, if that comes next.
    pub fn skip_generics(&mut self) -> Result<()> {
        if self.skip("<") { self.skip_until(">") } else { Ok(()) }
    }

    /// Steps over any number of `@name` and `@[...]`.
    pub fn skip_attributes(&mut self) -> Result<()> {
        while self.skip("@") {
            if self.is("[") {
                self.skip_brackets()?;
            } else {
                self.name()?;
            }
        }
        Ok(())
    }

    /// Steps over an opening bracket, and all up to its closing one.
    fn skip_brackets(&mut self) -> Result<()> {
        let closing = match self.current.text {
            "(" => ")",
            "{" => "}",
            "[" => "]",
            _ => return self.unfollowed(),
        };
        self.take();
        self.skip_until(closing)
    }

    fn skip_until(&mut self, closing: &str) -> Result<()> {
        while !self.skip(closing) {
            match (self.current.kind, self.current.text) {
                (Kind::EndOfFile | Kind::Broken, _) => return self.unfollowed(),
                (_, "(" | "{" | "[") => self.skip_brackets()?,
                // Within other brackets, `<` may be the comparison of a `typeof`, and need not be paired.
                (_, "<") if closing == ">" => self.skip_generics()?,
                _ => _ = self.take(),
            }
        }
        Ok(())
    }
}
