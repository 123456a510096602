//! UIMA's XMI and type systems, as far as a recommender needs them. Errors are for the client.

use quick_xml::events::{BytesStart, Event};
use quick_xml::name::ResolveResult;
use quick_xml::{NsReader, XmlVersion};
use rustc_hash::FxHashMap;
use std::fmt::Write;
use std::ops::Range;

const MAX_DEPTH: usize = 64;
const CAS: &str = "http:///uima/cas.ecore";
pub const TOKEN: &str = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Token";
pub const SENTENCE: &str = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Sentence";

/// The namespace and the element name of a type.
fn element_of(kind: &str) -> (String, &str) {
    let (package, name) = kind.rsplit_once('.').unwrap_or(("uima.noNamespace", kind));
    (format!("http:///{}.ecore", package.replace('.', "/")), name)
}

/// An attribute's value. Controls become references, which a parser doesn't turn into spaces.
fn escape(value: &str) -> String {
    let mut escaped = String::new();
    for character in value.chars() {
        match character.is_control() || "<>&\"\u{2028}".contains(character) {
            true => write!(escaped, "&#{};", u32::from(character)).expect("a string grows"),
            false => escaped.push(character),
        }
    }
    escaped
}

/// Visits each event with the number of elements around it, its namespace and its bytes.
fn walk<'a>(
    xml: &'a str,
    mut visit: impl FnMut(Event<'a>, usize, &str, Range<usize>) -> Result<(), String>,
) -> Result<(), String> {
    let (mut reader, mut depth) = (NsReader::from_str(xml), 0);
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| error.to_string())?;
        let (namespace, event) = reader.resolver().resolve_event(event);
        let namespace = if let ResolveResult::Bound(name) = namespace { name.0 } else { "" };
        match event {
            Event::Eof if depth == 0 => return Ok(()),
            Event::Eof => return Err("it is cut short".into()),
            Event::DocType(_) => return Err("a DOCTYPE is not allowed".into()),
            Event::Start(_) if depth == MAX_DEPTH => {
                return Err(format!("it is nested deeper than the limit of {MAX_DEPTH}"));
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
        let opens = matches!(event, Event::Start(_));
        visit(event, depth, namespace, start..reader.buffer_position() as usize)?;
        depth += usize::from(opens);
    }
}

/// The features of a type, with those that it inherits, or none if there is no such type.
pub fn features(type_system: &str, kind: &str) -> Result<Option<Vec<String>>, String> {
    let mut types = FxHashMap::<String, (String, Vec<String>)>::default();
    let (mut text, mut name, mut parent, mut own) = Default::default();
    walk(type_system, |event, depth, _, _| {
        match event {
            Event::Start(_) => text = String::new(),
            Event::Text(content) => text = content.xml10_content().trim().into(),
            Event::End(end) => match (depth, end.local_name().into_inner()) {
                (3, "name") => name = std::mem::take(&mut text),
                (3, "supertypeName") => parent = std::mem::take(&mut text),
                (5, "name") => Vec::push(&mut own, std::mem::take(&mut text)),
                (2, "typeDescription") => {
                    let description = (std::mem::take(&mut parent), std::mem::take(&mut own));
                    types.insert(std::mem::take(&mut name), description);
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    })?;
    let Some((mut parent, mut features)) = types.remove(kind) else { return Ok(None) };
    while let Some((next, inherited)) = types.remove(&parent) {
        features.extend(inherited);
        parent = next;
    }
    Ok(Some(features))
}

/// A start tag, with the bytes where it stands.
struct Tag<'a> {
    start: BytesStart<'a>,
    bytes: Range<usize>,
}

impl Tag<'_> {
    fn get(&self, name: &str) -> Result<Option<String>, String> {
        let found = self.start.try_get_attribute(name).map_err(|error| error.to_string())?;
        let value = found.map(|found| found.normalized_value(XmlVersion::Implicit1_0));
        Ok(value.transpose().map_err(|error| error.to_string())?.map(String::from))
    }

    fn number(&self, name: &str) -> Result<Option<u32>, String> {
        let parse = |value: String| value.parse().map_err(|_| format!("`{name}` is `{value}`"));
        self.get(name)?.map(parse).transpose()
    }
}

/// Some bytes of a document's text, with the value of a feature.
pub struct Annotation {
    pub span: Range<usize>,
    pub value: Option<String>,
    /// Whether a recommender made it.
    pub predicted: bool,
}

/// An annotation to add: its bytes of the text, and its features with their values.
pub type Addition<'a> = (Range<usize>, Vec<(&'a str, String)>);

/// The initial view of a CAS.
pub struct Document<'a> {
    xml: &'a str,
    pub text: String,
    /// For each offset in UTF-16 code units, its byte. That of a second half is no char boundary.
    offsets: Vec<usize>,
    sofa: u32,
    last_id: u32,
    root: Tag<'a>,
    /// Where the root's end tag starts.
    end: usize,
    /// The root's children, by namespace.
    children: FxHashMap<String, Vec<Tag<'a>>>,
}

fn named<'t, 'a>(tags: Option<&'t Vec<Tag<'a>>>, name: &str) -> impl Iterator<Item = &'t Tag<'a>> {
    tags.into_iter().flatten().filter(move |tag| tag.start.local_name().into_inner() == name)
}

impl<'a> Document<'a> {
    pub fn parse(xml: &'a str) -> Result<Self, String> {
        let xml = xml.trim_start_matches('\u{feff}');
        let (mut root, mut end, mut last_id) = (None, 0, 0);
        let mut children = FxHashMap::<String, Vec<Tag>>::default();
        walk(xml, |event, depth, namespace, bytes| {
            match (event, depth) {
                (Event::Start(_) | Event::Empty(_), 0) if root.is_some() => {
                    return Err("it has two root elements".into());
                }
                (Event::Start(start), 0) => root = Some(Tag { start, bytes }),
                (Event::End(_), 0) => end = bytes.start,
                (Event::Start(start) | Event::Empty(start), 1) => {
                    let tag = Tag { start, bytes };
                    last_id = last_id.max(tag.number("xmi:id")?.unwrap_or(0));
                    children.entry(namespace.into()).or_default().push(tag);
                }
                _ => {}
            }
            Ok(())
        })?;
        let initial =
            |tag: &&Tag| tag.get("sofaID").is_ok_and(|id| id.as_deref() == Some("_InitialView"));
        let sofa = named(children.get(CAS), "Sofa").find(initial);
        let (root, sofa) = root.zip(sofa).ok_or("it has no `cas:Sofa` of `_InitialView`")?;
        let text = sofa.get("sofaString")?.unwrap_or_default();
        let sofa = sofa.number("xmi:id")?.ok_or("its `cas:Sofa` has no `xmi:id`")?;
        let offsets = text.char_indices().flat_map(|(at, it)| at..at + it.len_utf16());
        let offsets = offsets.chain([text.len()]).collect();
        Ok(Self { xml, text, offsets, sofa, last_id, root, end, children })
    }

    fn in_view(&self, tag: &Tag) -> bool {
        tag.number("sofa").is_ok_and(|sofa| sofa == Some(self.sofa))
    }

    /// The annotations of a type that cover something, in order, with the values of `feature`.
    pub fn select(&self, kind: &str, feature: &str) -> Result<Vec<Annotation>, String> {
        let (namespace, name) = element_of(kind);
        let mut found = Vec::new();
        for tag in named(self.children.get(&namespace), name).filter(|tag| self.in_view(tag)) {
            let (begin, end) = (tag.number("begin")?.unwrap_or(0), tag.number("end")?.unwrap_or(0));
            let byte = |offset: u32| self.offsets.get(offset as usize).copied();
            let span = byte(begin).zip(byte(end)).map(|(start, end)| start..end);
            let span =
                span.filter(|span| self.text.get(span.clone()).is_some()).ok_or_else(|| {
                    format!(
                        "`{name}` from {begin} to {end} doesn't fit the text, in UTF-16 code units"
                    )
                })?;
            let predicted = tag.get("inception_internal_predicted")?.as_deref() == Some("true");
            found.push(Annotation { span, value: tag.get(feature)?, predicted });
        }
        found.retain(|annotation| !annotation.span.is_empty());
        found.sort_by_key(|annotation| annotation.span.start);
        Ok(found)
    }

    /// The XMI with more annotations of a type, and all else as it was.
    pub fn with(&self, kind: &str, additions: &[Addition]) -> Result<String, String> {
        let (namespace, name) = element_of(kind);
        let declared: Vec<_> = self.root.start.attributes().map_while(Result::ok).collect();
        let mut declarations = String::new();
        let mut prefix_of = |namespace: &str, mut fresh: String| {
            let bound = declared.iter().filter(|attribute| attribute.value == namespace);
            if let Some(prefix) = bound.filter_map(|it| it.key.0.strip_prefix("xmlns:")).next() {
                return prefix.to_string();
            }
            while declared.iter().any(|it| it.key.0.strip_prefix("xmlns:") == Some(&fresh)) {
                fresh.push('_');
            }
            declarations += &format!(" xmlns:{fresh}=\"{}\"", escape(namespace));
            fresh
        };
        let (prefix, cas) = (prefix_of(&namespace, "layer".into()), prefix_of(CAS, "cas".into()));

        let view = named(self.children.get(CAS), "View").find(|tag| self.in_view(tag));
        let mut members =
            view.map(|view| view.get("members")).transpose()?.flatten().unwrap_or_default();
        let (mut added, sofa) = (String::new(), self.sofa);
        for ((span, values), id) in additions.iter().zip(u64::from(self.last_id) + 1..) {
            let [begin, end] =
                [span.start, span.end].map(|byte| self.offsets.partition_point(|&at| at < byte));
            added += &format!(
                "<{prefix}:{name} xmi:id=\"{id}\" sofa=\"{sofa}\" begin=\"{begin}\" end=\"{end}\""
            );
            added.extend(values.iter().map(|(key, value)| format!(" {key}=\"{}\"", escape(value))));
            added += "/>";
            members += &format!(" {id}");
        }
        let (place, element) = match view {
            Some(view) => (view.bytes.clone(), view.start.name().0.to_string()),
            None => (self.end..self.end, format!("{cas}:View")),
        };
        let stays_open = view.is_some() && !self.xml[place.clone()].ends_with("/>");
        let root_end = self.root.bytes.end - 1;
        Ok(format!(
            "{}{declarations}{}{added}<{element} sofa=\"{sofa}\" members=\"{}\"{}{}",
            &self.xml[..root_end],
            &self.xml[root_end..place.start],
            escape(members.trim()),
            if stays_open { ">" } else { "/>" },
            &self.xml[place.end..],
        ))
    }
}
