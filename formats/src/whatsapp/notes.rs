//! WhatsApp's own words, in place of the sender's or beside them.
//!
//! Most are known by their structure, in any language. The rest are listed in German, English,
//! French and Italian.

use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// The left-to-right mark. iOS puts it before each note, but typed text may have it too.
pub const MARK: char = '\u{200e}';

/// The notes that are a whole line and have no structure to tell them by.
const WORDINGS: [&str; 27] = [
    "(?:Diese Nachricht wurde(?: von .+)?|Du hast diese Nachricht(?: als Admin)?) gelöscht",
    "This message was deleted(?: by .+)?|You deleted this message(?: as admin)?",
    "Ce message a été supprimé(?: par .+)?|Vous avez supprimé ce message(?: en tant qu.admin)?",
    "Questo messaggio è stato eliminato(?: da.+)?|Hai eliminato questo messaggio(?: come .+)?",
    "(?:Warte|Warten|Es wird) auf diese Nachricht(?: gewartet)?(?:\\. .+)?",
    "Waiting for this message(?:\\. .+)?",
    "En attente de ce message(?:\\. .+)?",
    "In attesa (?:di questo|del) messaggio(?:\\. .+)?",
    "(?:(?:Verpasster|Stummgeschalteter) )?(?:Gruppen-?)?(?:Sprach|Video|Gruppen)anruf{more}",
    "(?:(?:Missed|Silenced) )?(?:group )?(?:voice|video|group) call{more}|Missed call",
    "Appel(?: vocal| vidéo| de groupe){1,2}(?: manqué)?{more}|Appel manqué|Verpasster Anruf",
    "(?:Chiamata(?: vocale| video)?|Videochiamata)(?: di gruppo)?(?: persa)?{more}",
    "Live-Standort(?: wird)?(?: geteilt| beendet)?",
    "Live location(?: shared| ended)?",
    "(?:Position|Localisation) en (?:direct|temps réel)(?: partagée| terminée)?",
    "Posizione (?:in tempo reale|attuale)(?: condivisa| terminata)?",
    r"(?:Location|Standort|Ort|Position|Localisation|Lieu|Emplacement|Posizione)\s?: https?://\S+",
    "(?:Nachrichten|Messages|Les messages|I messaggi) .*(?:end-to-end|Ende-zu-Ende|bout en bout).*",
    "(?:Du hast eine|Diese) Nachricht zur Einmalansicht .+",
    "You (?:received|sent) a view once .+",
    "Vous avez (?:reçu|envoyé) un message à vue unique.*",
    "Hai (?:ricevuto|inviato) un messaggio visualizzabile una (?:sola )?volta.*",
    "{media} {omitted}",
    "View once (?:photo|voice message|message|{media})(?: {omitted})?",
    r"\S+ (?:zur Einmalansicht|à vue unique|visualizzabile una (?:sola )?volta)(?: {omitted})?",
    r"(?:POLL|UMFRAGE|ABSTIMMUNG|SONDAGE|SONDAGGIO)\s?:",
    "null",
];
const MEDIA: &str = "(?:Bild|Foto|Image|Immagine|Vid[eé]o|Audio|Sticker|Autocollant|GIF|Do[ck]umento?|\
    Medien|M[eé]dias?|Kontaktkarte|Contact card|(?:Carte|Fiche)(?: de)? contact|\
    Scheda(?: del)? contatto|Video note|Videonachricht|Videonotiz|Note vidéo|Videomessaggio)";
const OMITTED: &str =
    "(?:omitted|weggelassen|ausgeschlossen|absente?|omise?|retirée?|manquante?|omess[aoi])";
/// What follows a call: its length, or a hint such as `Tap to call back`.
const MORE: &str = r"(?:[.,]? (?:\u{200e}|• ).*|[.,] (?:[0-9]+ \w+\.?|(?-i:\p{Lu})[\w ]+))?";
const FILE: &str = r"\.[0-9A-Za-z]{2,5}";

fn pattern(text: &str) -> Regex {
    let text = text.replace("{media}", MEDIA).replace("{omitted}", OMITTED);
    let text = text.replace("{more}", MORE).replace("{file}", FILE);
    Regex::new(&text).expect("a valid pattern")
}

/// A note that takes the whole line.
static WHOLE: LazyLock<Regex> = LazyLock::new(|| {
    let structures = [
        r"<\u{200e}?\p{L}[^<>]* [^<>]*[\w.]>",
        r".*{file} \((?:file attached|Datei angehängt|fichier joint|file allegato)\).*",
        r"(?:\u{200e}.*|[A-Z]{3}-[0-9]{8}-WA[0-9]+){file} \([\p{L} ]+\)",
        r".*{file} (?:• .*|\u{200e}.*|<\u{200e}?[\p{L} ]+>)",
    ];
    let (wordings, structures) = (WORDINGS.join("|"), structures.join("|"));
    pattern(&format!(r"^\u{{200e}}*(?:(?i:{wordings})\.?|{structures})\s*$"))
});

/// A note after the sender's words, such as `<This message was edited>`.
static AFTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:\u{200e}(?:<.*>|[^\u{200e}]* {omitted})|<\u{200e}?\p{Lu}\p{Ll}+(?: \p{L}+){2,5}\.?>)\s*$",
    )
});

/// The verbs of system lines, after their subject.
static VERB: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) \S\s(?: hat | hast | haben | ist | bist | sind | wurde(?:n|st)? | verwendet
        | is | are | was | were | has | have | left | set | made | \p{Ll}{3,}ed
        | est | êtes | sont | avez | ont | a\s\p{Ll}+(?:é|is|int)
        | ha | hai | hanno | è | sei | sono )(?:\s|$)",
    )
});

/// What notices speak of.
static TOPIC: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) (?i: \bgr(?:ou|u)p | \bmessag | nachricht | \badmin | \bcommunit | \b[ck]onta[ck]?t | whatsapp
        | anruf | \bcall\b | \bappel\b | chiamata | \bcod(?:e|ice)\b | nummer | \bnum(?:ber|[eé]ro) )",
    )
});

static LABEL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\u{200e}?\p{Lu}{4,}\s?:(?:\s|$)"));
static VOTES: LazyLock<Regex> = LazyLock::new(|| pattern(r"\(\u{200e}?[0-9]+\s\p{L}+\)\s*$"));
static DOCUMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|txt|csv|rtf|zip|vcf|ics|epub|mp[34]|m4a|jpe?g|png)$",
    )
});

/// The length of `line` without a note at its end.
pub fn before_note(line: &str) -> usize {
    match WHOLE.is_match(line) {
        true => 0,
        false => AFTER.find(line).map_or(line.len(), |note| note.start()),
    }
}

/// Whether `text` reads like a system line, and not like a name.
pub fn has_verb(text: &str) -> bool {
    VERB.is_match(text)
}

/// Whether what follows [`MARK`] is a notice such as `You added Anna`, and no typed text.
pub fn is_notice(text: &str, is_ios: bool) -> bool {
    let is_sentence = text.starts_with(char::is_uppercase) && !text.contains(['?', '!']);
    let is_short = text.split_whitespace().nth(3).is_none();
    text.starts_with(['+', '~', '\u{202a}', '\u{2068}'])
        || is_sentence && TOPIC.is_match(text)
        || is_ios && text.contains(MARK)
        || is_ios && is_sentence && (is_short || text.ends_with('.') || has_verb(text))
}

/// The bytes of a poll's first line that hold its question.
pub fn poll_question(line: &str) -> Option<Range<usize>> {
    Some(LABEL.find(line)?.end()..line.len())
}

/// The typed bytes of a line such as `OPTION: today (2 votes)`.
pub fn poll_option(line: &str) -> Option<Range<usize>> {
    let start = LABEL.find(line)?.end();
    Some(start..VOTES.find_at(line, start)?.start())
}

/// Whether the line after a note is the name of the file that was sent.
pub fn is_file_name(line: &str, note: &str) -> bool {
    let (line, note) = (line.trim().trim_start_matches(MARK), note.trim_start_matches(MARK));
    DOCUMENT.is_match(line)
        || note
            .strip_prefix(line)
            .is_some_and(|rest| rest.starts_with('.') || rest.starts_with(" ("))
}
