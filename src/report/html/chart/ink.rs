//! How marks look. What was measured is solid; anything else is dashed, hollow or hatched.

use maud::{Markup, html};

/// Okabe and Ito's colours, which stay apart under each kind of colour blindness.
const SERIES: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
/// Paul Tol's muted scheme, likewise: one for each phase, then grey for start-up.
pub const PARTS: [&str; 9] = [
    "#332288", "#88ccee", "#44aa99", "#117733", "#999933", "#ddcc77", "#cc6677", "#882255",
    "#c4c9d0",
];
pub const DARK: &str = "#1c2530";
pub const GREY: &str = "#7b8694";

/// Where a figure comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    Measured,
    /// Computed from what was measured on the same hardware, such as phases from counters.
    Estimated,
    Predicted,
}

impl Basis {
    pub fn name(self) -> &'static str {
        ["measured", "estimated", "predicted"][self as usize]
    }

    pub fn badge(self) -> Markup {
        html! { span class={ "badge " (self.name()) } { (self.name()) } }
    }
}

#[derive(Clone, Copy)]
pub struct Ink {
    pub colour: &'static str,
    pub basis: Basis,
    /// Tells series apart in a black and white print.
    shape: usize,
}

impl Ink {
    pub fn new(colour: &'static str, basis: Basis) -> Self {
        Self { colour, basis, shape: 0 }
    }

    pub fn series(index: usize, basis: Basis) -> Self {
        Self { colour: SERIES[index % SERIES.len()], basis, shape: index % 4 }
    }

    fn dashes(self) -> Option<&'static str> {
        (self.basis != Basis::Measured).then_some("5 3")
    }

    pub(super) fn line(self, path: &str) -> Markup {
        html! {
            path d=(path) fill="none" stroke=(self.colour) stroke-width="1.6"
                stroke-dasharray=[self.dashes()] pointer-events="none" {}
        }
    }

    pub(super) fn dot(self, (x, y): (f64, f64), radius: f64, tip: &str) -> Markup {
        let (r, d) = (radius, 2.0 * radius);
        let outline = match self.shape {
            0 => format!("m-{r} 0a{r} {r} 0 1 0 {d} 0a{r} {r} 0 1 0-{d} 0"),
            1 => format!("m-{r} -{r}h{d}v{d}h-{d}z"),
            2 => format!("m0 -{r}l{r} {d}h-{d}z"),
            _ => format!("m0 -{r}l{r} {r}l-{r} {r}l-{r} -{r}z"),
        };
        let fill = if self.basis == Basis::Measured { self.colour } else { "#fff" };
        html! {
            path.dot d={ (format!("M{x:.1} {y:.1}")) (outline) } fill=(fill) stroke=(self.colour) {
                (tooltip(tip))
            }
        }
    }

    pub(super) fn area(self, path: &str, tip: &str) -> Markup {
        html! {
            path d=(path) fill=(self.colour) { (tooltip(tip)) }
            @if self.basis != Basis::Measured {
                path d=(path) fill="url(#hatch)" pointer-events="none" {}
            }
        }
    }
}

pub(super) fn tooltip(text: &str) -> Markup {
    html! { @if !text.is_empty() { title { (text) } } }
}

/// The stripes that every chart of a page shares.
pub fn hatch() -> Markup {
    html! {
        svg.definitions aria-hidden="true" {
            pattern #hatch width="5" height="5" patternUnits="userSpaceOnUse"
                patternTransform="rotate(45)" {
                rect width="2.2" height="5" fill="#fff" fill-opacity="0.7" {}
            }
        }
    }
}
