//! Writes the Fortran for one C function.

use crate::forest_rules;
use crate::header::{Function, Parameter};
use crate::rules::{RULES, Rule};

/// The first step for an argument that is passed in place.
const HOLDS_DATA: &str = "ierr = holds_data({me}, '$'//c_null_char, $, is_gfortran)";

/// A function's share of each part of the module.
pub struct Binding {
    pub interface: String,
    /// The name and text of each specific procedure.
    pub specifics: Vec<(String, String)>,
}

struct Argument<'a> {
    name: &'a str,
    rule: &'static Rule,
}

impl<'a> Argument<'a> {
    fn new(function: &str, Parameter { c_type, name }: &'a Parameter) -> Self {
        let names = [name.clone(), format!("{function}.{name}")];
        let is_for_it = |rule: &Rule| rule.only.is_empty() || names.iter().any(|name| rule.only.contains(&&**name));
        let rule = forest_rules::RULES.iter().chain(RULES).find(|rule| rule.c_type == c_type && is_for_it(rule));
        Self { name, rule: rule.unwrap_or_else(|| panic!("rules.rs has no rule for `{c_type} {name}` of {function}")) }
    }

    fn fill(&self, template: &str, suffixes: &[&str]) -> String {
        let form = self.rule.forms.iter().find(|form| suffixes.contains(&form.suffix));
        let (fortran_type, value) = form.map_or(("", ""), |form| (form.fortran_type, form.value));
        template.replace("{type}", fortran_type).replace("{value}", value).replace('$', self.name)
    }
}

/// The lines of one part of every argument's rule.
fn part(arguments: &[Argument], form: &[&str], part: fn(&Rule) -> &'static str) -> Vec<String> {
    let lines = |argument: &Argument| part(argument.rule).lines().map(|line| argument.fill(line, form)).collect();
    arguments.iter().flat_map::<Vec<_>, _>(lines).collect()
}

fn block(head: &str, body: &[String], end: &str) -> String {
    format!("{head}\n{}end {end}\n", body.iter().map(|line| format!("  {line}\n")).collect::<String>())
}

fn interface(name: &str, returns: &str, arguments: &[Argument]) -> String {
    let names = arguments.iter().map(|argument| argument.name).collect::<Vec<_>>().join(", ");
    let body =
        [vec!["import".to_owned()], part(arguments, &[], |rule| rule.interface), vec![format!("{returns} :: r")]];
    block(&format!("function c_{name}({names}) result(r) bind(C, name='{name}'//SUFFIX)"), &body.concat(), "function")
}

/// Every way to choose the arguments' forms, as the suffixes chosen.
fn combinations(arguments: &[Argument]) -> Vec<Vec<&'static str>> {
    let mut all = vec![Vec::new()];
    for forms in arguments.iter().map(|argument| argument.rule.forms) {
        if forms.first().is_some_and(|first| !all[0].contains(&first.suffix)) {
            let extend = |chosen: Vec<_>| forms.iter().map(move |form| [&chosen[..], &[form.suffix]].concat());
            all = all.into_iter().flat_map(extend).collect();
        }
    }
    all
}

/// `statement` makes the `{call}` with the first `passed` arguments.
fn subroutines(name: &str, arguments: &[Argument], passed: usize, statement: &str) -> Vec<(String, String)> {
    let binding = if arguments.iter().any(|argument| argument.rule.in_place) { " bind(C, name='')" } else { "" };
    let shown = arguments.iter().filter(|argument| !argument.rule.dummy.is_empty()).map(|argument| argument.name);
    let dummies = shown.chain(["ierr"]).collect::<Vec<_>>().join(", ");

    let subroutine = |form: &Vec<&str>| {
        let call = format!("c_{name}({})", part(&arguments[..passed], form, |rule| rule.actual).join(", "));
        let mut body = part(arguments, form, |rule| rule.dummy);
        body.push("integer(c_int), intent(out) :: ierr".to_owned());
        body.extend(part(arguments, form, |rule| rule.locals));
        let check = |rule: &Rule| if rule.in_place { HOLDS_DATA } else { "" };
        let mut steps = part(arguments, form, check);
        steps.extend(part(arguments, form, |rule| rule.before));
        steps.push(statement.to_owned());
        steps.extend(part(arguments, form, |rule| rule.after));
        for (at, step) in steps.iter().enumerate() {
            body.push(step.replace("{call}", &call).replace("{me}", &format!("'{name}'//c_null_char")));
            if step.starts_with("ierr =") && at + 1 < steps.len() {
                body.push("if (ierr /= 0) return".to_owned());
            }
        }
        let specific = format!("f_{name}{}", form.concat());
        let text = block(&format!("subroutine {specific}({dummies}){binding}"), &body, "subroutine");
        (specific, text)
    };
    combinations(arguments).iter().map(subroutine).collect()
}

pub fn bind(Function { name, returns, parameters }: &Function) -> Binding {
    let mut arguments: Vec<_> = parameters.iter().map(|parameter| Argument::new(name, parameter)).collect();
    let passed = arguments.len();
    match returns.as_str() {
        "PetscErrorCode" => Binding {
            interface: interface(name, "integer(c_int)", &arguments),
            specifics: subroutines(name, &arguments, passed, "ierr = {call}"),
        },
        "MPI_Datatype" => {
            let interface = interface(name, "integer(handle_kind)", &arguments);
            let result = Parameter { c_type: "MPI_Datatype *".to_owned(), name: "datatype".to_owned() };
            arguments.push(Argument::new(name, &result));
            Binding { interface, specifics: subroutines(name, &arguments, passed, "c_datatype = {call}") }
        }
        "const char *" if passed == 0 => {
            let body = ["character(:), allocatable :: text".to_owned(), format!("call copy_text(c_{name}(), text)")];
            let text = block(&format!("function f_{name}() result(text)"), &body, "function");
            Binding { interface: interface(name, "type(c_ptr)", &[]), specifics: vec![(format!("f_{name}"), text)] }
        }
        _ => panic!("procedure.rs cannot bind {name}, which returns {returns}"),
    }
}
