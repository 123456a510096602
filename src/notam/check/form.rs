//! The rules on a message's format.

use super::Faults;
use super::items::{Items, pattern};
use crate::notam::rules::Rules;

const DAYS: [&str; 7] = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"];
/// Limits may differ by so many hundred feet through rounding.
const ROUNDING: u32 = 2;

fn number(digits: &str) -> u32 {
    digits.parse().unwrap_or(u32::MAX)
}

pub fn reference(items: &Items, _: &Rules, faults: &mut Faults) {
    match (items.kind, &items.reference) {
        (Some(kind @ ('R' | 'C')), None) => {
            faults.error("header", format!("a NOTAM{kind} must name the message that it ends"));
        }
        (Some('N'), Some(other)) => {
            faults.error("header", format!("a NOTAMN can't refer to {other}"))
        }
        (_, Some(other)) if *other == items.number => faults.error("header", "it refers to itself"),
        _ => {}
    }
    if items.kind.is_some() && !pattern!(r"^[A-Z][0-9]{4}/[0-9]{2}$").is_match(&items.number) {
        faults.warning("header", "its number is not written like A1234/25");
    }
}

pub fn required(items: &Items, _: &Rules, faults: &mut Faults) {
    let needed: &[&str] = match items.kind {
        Some('C') => &["Q", "A", "B", "E"],
        Some(_) => &["Q", "A", "B", "C", "E"],
        None => &["E"],
    };
    let is_missing = |item: &&&str| item.chars().all(|letter| items.get(letter).is_none());
    needed.iter().filter(is_missing).for_each(|item| faults.error(item, "it is missing"));
    if items.get('F').is_some() != items.get('G').is_some() {
        faults.warning("F", "items F and G go together");
    }
}

fn is_time(digits: &str) -> bool {
    number(&digits[2..]) < 60 && number(digits) <= 2400
}

/// The ten digits of item B or C, if they are a real date and time.
fn moment<'a>(items: &'a Items, item: &'static str, faults: &mut Faults) -> Option<&'a str> {
    let text = items.get(item.chars().next()?)?;
    let digits = pattern!(r"^[0-9]*").find(text)?.as_str();
    if digits.len() != 10 {
        // Briefing services spell dates out.
        let is_spelled =
            pattern!(r"[-:/.]|[0-9] ?(JAN|FEB|MAR|APR|MAY|JU[NL]|AUG|SEP|OCT|NOV|DEC)");
        if !(is_spelled.is_match(text) || item == "C" && text.starts_with("PERM")) {
            faults.error(item, format!("`{text}` is not ten digits, YYMMDDhhmm"));
        }
        return None;
    }
    let [year, month, day] = [0, 2, 4].map(|at| number(&digits[at..at + 2]));
    let days = match month {
        2 => 28 + u32::from(year % 4 == 0),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    if !(1..=days).contains(&day) || !is_time(&digits[6..]) {
        faults.error(item, format!("there is no such date and time as {digits}"));
    }
    Some(digits)
}

pub fn period(items: &Items, _: &Rules, faults: &mut Faults) {
    let (start, end) = (moment(items, "B", faults), moment(items, "C", faults));
    if let Some((start, end)) = start.zip(end).filter(|(start, end)| end <= start) {
        faults.error("C", format!("the end {end} is not after the start {start}"));
    }
}

pub fn schedule(items: &Items, _: &Rules, faults: &mut Faults) {
    let text = items.get('D').unwrap_or_default();
    let times = pattern!(r"\b([0-9]{4}) ?- ?([0-9]{4})\b").captures_iter(text);
    for time in times.flat_map(|it| it.extract::<2>().1).filter(|time| !is_time(time)) {
        faults.error("D", format!("there is no such time as {time}"));
    }
    for found in pattern!(r"\b([A-Z]{3})-([A-Z]{3})\b").captures_iter(text) {
        if DAYS.contains(&&found[1]) != DAYS.contains(&&found[2]) {
            faults.error("D", format!("{} is no range of days", &found[0]));
        }
    }
}

pub fn location(items: &Items, _: &Rules, faults: &mut Faults) {
    let is_indicator = |word: &str| pattern!(r"^[A-Z]{4}$").is_match(word);
    // A long message comes in parts, and a briefing service may add the place's name.
    let first = items.get('A').and_then(|text| text.split([' ', '/', ',']).next());
    for (item, word) in [("Q", items.qualifier(0)), ("A", first)] {
        if let Some(word) = word.filter(|word| !is_indicator(word)) {
            let reason = format!("{word} is no location indicator of four letters");
            // The United States name their centres so.
            match item == "Q" && pattern!(r"^Z[A-Z]{2}$").is_match(word) {
                true => faults.warning(item, reason),
                false => faults.error(item, reason),
            }
        }
    }
}

pub fn qualifiers(items: &Items, _: &Rules, faults: &mut Faults) {
    if let Some(count) = items.get('Q').map(|it| it.split('/').count()).filter(|&count| count != 8)
    {
        return faults.error("Q", format!("it has {count} fields instead of 8"));
    }
    for (at, name, letters, usual) in [
        (2, "traffic", "IVK", "I V IV K"),
        (3, "purpose", "NBOMK", "NBO BO B M K"),
        (4, "scope", "AEWK", "A E W AE AW K"),
    ] {
        let listed = format!("the usual values are {}", usual.replace(' ', ", "));
        match items.qualifier(at) {
            Some(value) if value.chars().any(|letter| !letters.contains(letter)) => {
                faults.error("Q", format!("there is no {name} {value}; {listed}"));
            }
            Some(value) if !usual.split(' ').any(|it| it == value) => {
                faults.warning("Q", format!("the {name} is {value}; {listed}"));
            }
            None if items.get('Q').is_some() => faults.warning("Q", format!("the {name} is empty")),
            _ => {}
        }
    }
    let (subject, scope) =
        (items.code().map(|it| it.subject()).unwrap_or_default(), items.qualifier(4));
    if subject.starts_with(['M', 'L', 'F', 'I']) && scope == Some("W") {
        faults.error("Q", "the scope is W, but the code is about an aerodrome");
    } else if subject.starts_with(['R', 'W']) && scope.is_some_and(|it| !it.contains('W')) {
        faults.warning("Q", "the code is a navigation warning, but the scope lacks W");
    }
}

pub fn position(items: &Items, _: &Rules, faults: &mut Faults) {
    let Some(text) = items.qualifier(7).and_then(|field| field.split(' ').next()) else { return };
    let Some(found) = pattern!(r"^([0-9]{4})[NS]([0-9]{5})[EW]([0-9]{3})?$").captures(text) else {
        return faults.error("Q", format!("{text} is no position and radius like 4727N00833E005"));
    };
    for (digits, name, most) in [(&found[1], "latitude", 9000), (&found[2], "longitude", 18000)] {
        if number(digits) > most || number(digits) % 100 >= 60 {
            faults.error("Q", format!("there is no such {name} as {digits}"));
        }
    }
    if found.get(3).is_none() {
        faults.warning("Q", "the radius is missing");
    }
}

/// A limit in hundreds of feet, and whether it is above the ground.
fn height(text: &str) -> Option<(u32, bool)> {
    let found = pattern!(r"^(?:FL ?([0-9]+)|([0-9]+) ?(FT|M) ?(AGL)?|(SFC|GND))").captures(text)?;
    Some(match (found.get(1), found.get(2)) {
        (Some(level), _) => (number(level.as_str()), false),
        (_, Some(value)) => {
            let feet =
                f64::from(number(value.as_str())) / if &found[3] == "M" { 0.3048 } else { 1.0 };
            ((feet / 100.0) as u32, found.get(4).is_some())
        }
        _ => (0, true),
    })
}

pub fn limits(items: &Items, _: &Rules, faults: &mut Faults) {
    let [lower, upper] = [5, 6].map(|at| {
        let text = items.qualifier(at)?;
        let is_level = pattern!(r"^[0-9]{3}$").is_match(text);
        if !is_level {
            faults.error("Q", format!("the limit {text} is not three digits"));
        }
        is_level.then(|| number(text))
    });
    if lower.zip(upper).is_some_and(|(lower, upper)| lower > upper) {
        faults.error("Q", "the lower limit is above the upper one");
    }
    let [floor, ceiling] = ['F', 'G'].map(|letter| height(items.get(letter)?));
    // No ground lies above 20,000 feet.
    let is_upside_down = |((floor, low_agl), (top, top_agl)): ((u32, bool), (u32, bool))| {
        floor > top.saturating_add(if top_agl && !low_agl { 200 } else { 0 })
    };
    if floor.zip(ceiling).is_some_and(is_upside_down) {
        faults.error("F", "the lower limit is above the upper one in item G");
    }
    if upper.zip(ceiling).is_some_and(|(upper, top)| upper < 999 && upper + ROUNDING < top.0) {
        faults.error("Q", "the upper limit is below that of item G");
    }
    if lower.zip(floor).is_some_and(|(lower, it)| !it.1 && lower > it.0.saturating_add(ROUNDING)) {
        faults.error("Q", "the lower limit is above that of item F");
    }
}

pub fn runways(items: &Items, _: &Rules, faults: &mut Faults) {
    let runway = pattern!(
        r"\b(?:RWY|RUNWAY) ?([0-9]{2})([LRC]?)(?:/([0-9]{2})([LRC]?))?(?:[ ,;)]|\.(?: |$)|$)"
    );
    for found in runway.captures_iter(items.get('E').unwrap_or_default()) {
        let (name, first) =
            (found[0].trim_end_matches([' ', ',', ';', ')', '.']), number(&found[1]));
        let second = found.get(3).map(|end| number(end.as_str()));
        let sides = found.get(4).map(|other| [&found[2], other.as_str()].concat());
        if [first].into_iter().chain(second).any(|end| !(1..=36).contains(&end)) {
            faults.error("E", format!("there is no {name}: designators go from 01 to 36"));
        } else if let Some(gap) = second.map(|second| first.abs_diff(second)).filter(|&gap| gap > 0)
        {
            let reason = format!("the ends of {name} are not reciprocal");
            match (gap, sides.as_deref()) {
                (17 | 19, _) | (18, Some("LL" | "RR" | "LC" | "CL" | "RC" | "CR")) => {
                    faults.error("E", reason)
                }
                (18, _) => {}
                // It may mean two runways.
                _ => faults.warning("E", reason),
            }
        }
    }
}
