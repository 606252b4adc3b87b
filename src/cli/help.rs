//! The list of commands in `--help`, grouped by what a user wants to do.

use clap::Command;

pub const TASKS: [(&str, &[&str]); 8] = [
    ("Start here", &["advise", "init", "demo"]),
    ("Read your logs", &["inspect", "import", "report"]),
    ("Choose a cluster", &["shortlist", "size", "predict", "tune", "night", "prices"]),
    (
        "Hold a bake-off",
        &["choose", "plan", "doctor", "run", "resume", "gc", "compare", "fit", "tailor", "agent"],
    ),
    ("Catch regressions", &["check", "publish"]),
    ("Model an architecture", &["lqn"]),
    ("Check the answers", &["validate"]),
    ("For editors and shells", &["schema", "completions"]),
];

/// clap can group a command's flags, but not its subcommands.
pub fn grouped(command: Command) -> Command {
    let heading = command.get_styles().get_header();
    let mut list = String::new();
    for (task, names) in TASKS {
        list += &format!("{heading}{task}:{heading:#}\n");
        for own in names.iter().filter_map(|name| command.find_subcommand(name)) {
            list += &format!("  {:<13}{}\n", own.get_name(), own.get_about().unwrap_or_default());
        }
        list += "\n";
    }
    let rest = format!("{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    command.help_template(format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{rest}"))
}
