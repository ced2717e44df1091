//! The widgets that edit a parameter's numbers.

use egui::{Slider, SliderClamping, Ui};

use super::theme;
use crate::plan::Parameter;
use crate::shader::Scalar;

const FIELD_WIDTH: f32 = 56.0;

/// Shows the widgets, and returns whether the user changed the numbers. A widget may also round them, and that
/// does not count as a change.
pub(super) fn edit(ui: &mut Ui, parameter: &Parameter, numbers: &mut [f64]) -> bool {
    let Some((scalar, rows, _)) = parameter.default.ty().shape() else { return false };
    let (rows, has_range) = (usize::from(rows), parameter.min.is_some() && parameter.max.is_some());
    let is_color = parameter.color && scalar == Scalar::Float && matches!(numbers.len(), 3 | 4) && rows > 2;
    let mut changed = false;
    if has_range && !is_color && rows == numbers.len() {
        numbers.iter_mut().for_each(|number| changed |= slider(ui, parameter, scalar, number));
        return changed;
    }
    let (lines, across) = if rows == numbers.len() { (1, rows) } else { (rows, numbers.len() / rows) };
    for line in 0..lines {
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding.x = 2.0;
            changed |= is_color && pick_color(ui, numbers);
            let width =
                (ui.available_width() + ui.spacing().item_spacing.x) / across as f32 - ui.spacing().item_spacing.x;
            // A matrix is stored by columns, and shown by rows.
            for number in numbers.iter_mut().skip(line).step_by(lines) {
                changed |= field(ui, parameter, scalar, number, width.min(2.0 * FIELD_WIDTH));
            }
        });
    }
    changed
}

fn slider(ui: &mut Ui, parameter: &Parameter, scalar: Scalar, number: &mut f64) -> bool {
    let (min, max) = (parameter.min.unwrap_or(0.0), parameter.max.unwrap_or(1.0));
    // A parameter cannot be a Bool, so this is how a script asks for a switch.
    if scalar != Scalar::Float && (min, max) == (0.0, 1.0) {
        let mut is_on = *number != 0.0;
        let changed = ui.checkbox(&mut is_on, "").changed();
        if changed {
            *number = is_on.into();
        }
        return changed;
    }
    let row = |ui: &mut Ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - FIELD_WIDTH - ui.spacing().item_spacing.x).max(20.0);
        let slider = Slider::new(number, min..=max).clamping(SliderClamping::Edits).show_value(false);
        let slider = if scalar == Scalar::Float { slider } else { slider.integer() };
        ui.add(slider.logarithmic(min > 0.0 && max / min >= 100.0)).changed()
            | field(ui, parameter, scalar, number, FIELD_WIDTH)
    };
    ui.horizontal(row).inner
}

fn field(ui: &mut Ui, parameter: &Parameter, scalar: Scalar, number: &mut f64, width: f32) -> bool {
    let lowest = if scalar == Scalar::UInt || parameter.color { 0.0 } else { f64::NEG_INFINITY };
    let (min, max) = (parameter.min.unwrap_or(lowest), parameter.max.unwrap_or(f64::INFINITY));
    let largest = parameter.default.numbers().fold(0.0, |largest: f64, number| largest.max(number.abs()));
    let span = [max - min, 2.0 * largest].into_iter().find(|span| span.is_normal()).unwrap_or(2.0);
    let field = theme::number_field(number).range(min..=max);
    let field = match scalar {
        Scalar::Float => field.speed(span / 300.0),
        _ => field.speed((span / 300.0).max(0.1)).max_decimals(0),
    };
    let changed = ui.add_sized([width, ui.spacing().interact_size.y], field).changed();
    if scalar != Scalar::Float {
        *number = number.round();
    }
    changed
}

/// The picker chooses hue and shade. A colour brighter than white keeps its intensity.
fn pick_color(ui: &mut Ui, numbers: &mut [f64]) -> bool {
    let intensity = numbers[..3].iter().copied().fold(1.0, f64::max);
    let mut color = [0, 1, 2].map(|channel| (numbers[channel] / intensity).max(0.0) as f32);
    ui.spacing_mut().interact_size.x = 30.0;
    let changed = ui.color_edit_button_rgb(&mut color).changed();
    if changed {
        numbers
            .iter_mut()
            .zip(color)
            .for_each(|(number, picked)| *number = (f64::from(picked) * intensity * 1e4).round() / 1e4);
    }
    changed
}
