//! Compiles a text with Luau, and finds the column of a syntax error.

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult};
use mlua::chunk::Compiler;

use super::message::one_line;
use super::position::{Position, Positions};

pub(crate) struct SyntaxError {
    pub position: Position,
    pub message: String,
}

/// Compiles a text to bytecode. An error has no column.
pub(crate) fn compile(text: &str) -> Result<Vec<u8>, SyntaxError> {
    Compiler::new().compile(text).map_err(|error| {
        let mlua::Error::SyntaxError { message: text, .. } = error else {
            return SyntaxError { position: Position { line: 1, column: 0 }, message: error.to_string() };
        };
        let (line, message) = text.trim_start_matches(':').split_once(": ").unwrap_or(("1", &text));
        SyntaxError { position: Position { line: line.parse().unwrap_or(1), column: 0 }, message: message.to_owned() }
    })
}

/// Compiles a text to bytecode. An error points at its token.
pub(crate) fn check(text: &str) -> Result<Vec<u8>, SyntaxError> {
    // Luau would take a NUL for the end of the file, and silently leave out the rest.
    if let Some(nul) = text.find('\0') {
        return Err(SyntaxError {
            position: Positions::new(text).at(nul),
            message: "the file has a NUL character here".into(),
        });
    }
    compile(text).map_err(|error| SyntaxError {
        position: locate(text, error.position.line).unwrap_or(error.position),
        message: lower_first(&one_line(&error.message)),
    })
}

/// Finds the token at fault on the line that Luau names. A line break before that token moves the error down a line,
/// and one after it does not, so a binary search over the line's tokens finds it.
fn locate(text: &str, line: u32) -> Option<Position> {
    let positions = Positions::new(text);
    let mut starts = token_starts(text);
    starts.retain(|&start| positions.line(start) == line);
    let moves_error = |&start: &usize| {
        let broken = format!("{}\n{}", &text[..start], &text[start..]);
        compile(&broken).is_err_and(|error| error.position.line > line)
    };
    let moved = starts.partition_point(moves_error);
    Some(positions.at(starts[moved.checked_sub(1)?]))
}

/// Where the tokens start, including broken ones and the end of the text.
fn token_starts(text: &str) -> Vec<usize> {
    let mut lexer = Lexer::new_lazy(text, LuaVersion::luau());
    let mut starts = Vec::new();
    while let Some(result) = lexer.process_next() {
        match result {
            LexerResult::Ok(token) if token.token_type().is_trivia() => {}
            LexerResult::Ok(token) | LexerResult::Recovered(token, _) => starts.push(token.start_position().bytes()),
            LexerResult::Fatal(errors) => starts.extend(errors.first().map(|error| error.position().bytes())),
        }
    }
    starts.retain(|&start| text.is_char_boundary(start));
    starts
}

fn lower_first(message: &str) -> String {
    let mut characters = message.chars();
    characters.next().into_iter().flat_map(char::to_lowercase).chain(characters).collect()
}
