//! Wherever a list is read, a table from 0, with a gap or with a stray key is an error.

use super::{fails, technique_text};

/// Each place that reads a list, and an item that it takes.
const PLACES: &[(&str, &str)] = &[
    ("graph:‸buffer('b', { element = 'Float', count = 4, data = LIST })", "1"),
    ("graph:‸buffer('b', { element = 'Vec2f', data = LIST })", "{ 1, 2 }"),
    ("graph:‸buffer('b', { element = { a = 'Float' }, data = LIST })", "{ a = 1 }"),
    ("graph:‸buffer('b', { element = 'Vec2f', data = { LIST } })", "1"),
    ("graph:‸buffer('b', { element = { a = 'Vec2f' }, data = { { a = LIST } } })", "1"),
    ("graph:‸target('t', { size = LIST })", "4"),
    ("graph:‸target('t', { clear = LIST })", "1"),
    ("graph:‸option('o', 1, LIST)", "1"),
    ("graph:‸compute('c', { over = LIST, run = function() end })", "4"),
    ("graph:‸fullscreen('f', { fragment = white, bind = { a = LIST } })", "1"),
    ("graph:‸jitter(LIST)", "1"),
    ("shader.‸compute({ workgroup = LIST, run = function() end })", "4"),
    ("shader.‸array(LIST)", "1"),
    ("shader.‸parameter('p', LIST)", "1"),
    ("shader.‸texture('t', { default = LIST })", "1"),
    ("shader.‸sampler({ wrap = LIST })", "'repeat'"),
    ("jess.render.‸checkOptions('s', {}, LIST)", "'key'"),
];

const NOT_LISTS: &[(&str, &str)] = &[
    ("{ [0] = ITEM, ITEM, ITEM }", "a list that starts at 0"),
    ("{ ITEM, ITEM, [4] = ITEM }", "a list with a gap at item 3"),
    ("{ ITEM, nil, ITEM }", "a list with a gap at item 2"),
    ("{ ITEM, ITEM, [1.5] = ITEM }", "a key that is not a position from 1"),
    ("{ ITEM, ITEM, [-1] = ITEM }", "a key that is not a position from 1"),
];

#[track_caller]
fn refused(place: &str, list: &str, item: &str, message: &str) {
    fails(&technique_text(&place.replace("LIST", &list.replace("ITEM", item))), message);
}

#[test]
fn every_place_that_reads_a_list_refuses_what_is_not_one() {
    for (place, item) in PLACES {
        NOT_LISTS.iter().for_each(|(list, message)| refused(place, list, item, message));
        refused(place, "{ ITEM, ITEM, n = 2 }", item, "a table with the key \"n\"");
    }
}

/// With a name among its keys, the table is taken for the options of one attachment.
#[test]
fn so_does_a_list_of_attachments() {
    let place = "graph:‸fullscreen('f', { fragment = white, color = LIST })";
    NOT_LISTS.iter().for_each(|(list, message)| refused(place, list, "graph.output", message));
    refused(place, "{ ITEM, n = 1 }", "graph.output", "has no option \"n\"");
}
