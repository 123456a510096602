//! INCEpTION's external recommender: suggestions, and what a project's annotators accepted.

use super::Server;
use super::api::LONGEST_SOURCE;
use super::job::{Answer, Failure, json, limited, parse};
use super::xmi::{self, Document, SENTENCE, TOKEN};
use crate::text::{Normalized, NormalizedUnit, Segment, Unit, align::align, compose, covers, fold};
use crate::{Options, Overrides};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

const MAX_PROJECTS: usize = 1000;
/// The model's forms among which an accepted one is looked for.
const FORMS: usize = 8;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Call {
    type_system: String,
    metadata: Metadata,
    document: Option<Cas>,
    documents: Option<Vec<Cas>>,
}

#[derive(Deserialize)]
struct Cas {
    xmi: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    layer: String,
    feature: String,
    project_id: serde_json::Value,
    anchoring_mode: Option<String>,
}

impl Metadata {
    fn key(&self) -> [String; 3] {
        [self.project_id.to_string(), self.layer.clone(), self.feature.clone()]
    }

    fn anchors_to(&self, mode: &str) -> bool {
        self.anchoring_mode
            .as_ref()
            .is_some_and(|own| own.replace('_', "").eq_ignore_ascii_case(mode))
    }
}

impl Call {
    /// The features of the layer, which must have the one asked for.
    fn features(&self) -> Result<Vec<String>, Failure> {
        let Metadata { layer, feature, .. } = &self.metadata;
        let is_name = |name: &str| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|it| it.is_alphanumeric() || it == '_')
        };
        xmi::features(&self.type_system, layer)
            .map_err(|problem| Failure::bad(format!("`typeSystem`: {problem}")))?
            .filter(|all| {
                all.contains(feature) && layer.split('.').all(is_name) && is_name(feature)
            })
            .ok_or_else(|| {
                Failure::bad(format!("the type system has no layer `{layer}` with `{feature}`"))
            })
    }
}

fn bad_xmi(problem: String) -> Failure {
    Failure::bad(format!("`xmi`: {problem}"))
}

/// What the annotators of one project accepted.
#[derive(Default)]
struct Project {
    /// The sources that always got the same form.
    overrides: Arc<Overrides>,
    /// The forms of each other folded source, the most frequent first.
    choices: FxHashMap<String, Vec<String>>,
}

/// By project, layer and feature.
#[derive(Default)]
pub struct Projects(Mutex<FxHashMap<[String; 3], Arc<Project>>>);

impl Project {
    fn new(pairs: Vec<(String, String)>) -> Self {
        let mut counts = FxHashMap::<String, IndexMap<String, (&str, usize)>>::default();
        for (source, form) in &pairs {
            counts.entry(fold(source)).or_default().entry(fold(form)).or_insert((form, 0)).1 += 1;
        }
        let ranked = |(source, mut forms): (String, IndexMap<String, (&str, usize)>)| {
            forms.sort_by(|_, a, _, b| b.1.cmp(&a.1));
            (source, forms.values().map(|form| form.0.into()).collect())
        };
        let choices: FxHashMap<_, _> =
            counts.into_iter().filter(|(_, forms)| forms.len() > 1).map(ranked).collect();
        let mut overrides = Overrides::default();
        for (source, form) in pairs.iter().filter(|pair| !choices.contains_key(&fold(&pair.0))) {
            overrides.insert(source, form);
        }
        Self { overrides: overrides.into(), choices }
    }

    /// Of several accepted forms, the model's best in this context, or else the most frequent.
    fn choose<'a>(&'a self, unit: &'a NormalizedUnit) -> (&'a str, f32) {
        let Some(accepted) = self.choices.get(&fold(&unit.source)) else {
            return (&unit.normalized, unit.confidence);
        };
        let others = unit.alternatives.iter().map(|it| (it.normalized.as_str(), it.confidence));
        let mut forms = [(unit.normalized.as_str(), unit.confidence)].into_iter().chain(others);
        forms
            .find(|form| accepted.iter().any(|known| fold(known) == fold(form.0)))
            .unwrap_or((&accepted[0], 1.0 / accepted.len() as f32))
    }

    /// The bytes of a result's text with their form and its score.
    fn suggest(
        &self,
        result: &Normalized,
        metadata: &Metadata,
    ) -> Vec<(Range<usize>, String, f32)> {
        let text = &result.text;
        if metadata.anchors_to("sentences") {
            let score = result.units.iter().map(|unit| unit.confidence).product();
            return vec![(0..text.len(), result.normalized.clone(), score)];
        }
        let bytes: Vec<usize> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
        let mut suggestions: Vec<(Range<usize>, String, f32)> = Vec::new();
        for unit in &result.units {
            let (span, (form, score)) = (bytes[unit.start]..bytes[unit.end], self.choose(unit));
            if form.is_empty() {
                // A token that belongs to the one before.
                if let Some((before, whole, _)) = suggestions.last_mut()
                    && !metadata.anchors_to("singleToken")
                    && text[before.end..span.start].trim().is_empty()
                    && covers(&text[before.clone()].replace(' ', ""), whole, &unit.source)
                {
                    before.end = span.end;
                }
            } else if form != unit.source || form.contains(char::is_alphabetic) {
                suggestions.push((span, form.into(), score));
            }
        }
        suggestions
    }
}

/// The spans of a type, less those that overlap an earlier one.
fn spans(document: &Document, kind: &str) -> Result<Vec<Range<usize>>, Failure> {
    let found = document.select(kind, "").map_err(bad_xmi)?;
    let mut spans: Vec<_> = found.into_iter().map(|annotation| annotation.span).collect();
    spans.dedup_by(|later, earlier| later.start < earlier.end);
    Ok(spans)
}

/// The document's sentences, or its lines if it has none.
fn sentences(document: &Document) -> Result<Vec<Range<usize>>, Failure> {
    let (mut sentences, mut end) = (spans(document, SENTENCE)?, 0);
    if sentences.is_empty() {
        sentences.extend(document.text.split_inclusive('\n').map(|line| {
            end += line.len();
            end - line.len()..end - line.len() + line.trim_end().len()
        }));
    }
    Ok(sentences)
}

pub fn predict(server: &Server, body: &[u8]) -> Answer {
    let call: Call = parse(body)?;
    let (features, metadata) = (call.features()?, &call.metadata);
    let cas = call.document.as_ref().ok_or_else(|| Failure::bad("`document` is missing"))?;
    let document = Document::parse(&cas.xmi).map_err(bad_xmi)?;
    let (sentences, tokens) = (sentences(&document)?, spans(&document, TOKEN)?);
    let by_token = server.model.words().is_ok() && !tokens.is_empty();
    let segments = limited(sentences.iter().map(|sentence| {
        let first = tokens.partition_point(|token| token.start < sentence.start);
        let units = tokens[first..].iter().take_while(|token| token.end <= sentence.end);
        let units = units.map(|token| Unit {
            span: token.start - sentence.start..token.end - sentence.start,
            gold: None,
        });
        let units = by_token.then(|| units.collect());
        Ok(Segment { units, ..Segment::raw(&document.text[sentence.clone()], 0) })
    }))?;

    let projects = server.projects.0.lock().unwrap_or_else(PoisonError::into_inner);
    let project = projects.get(&metadata.key()).cloned().unwrap_or_default();
    drop(projects);
    let options =
        Options { nbest: FORMS, overrides: project.overrides.clone(), ..Options::default() };
    let score_feature = format!("{}_score", metadata.feature);
    let mut additions = Vec::new();
    for (sentence, result) in sentences.iter().zip(server.model.run(&segments, &options)?) {
        for (span, form, score) in project.suggest(&result, metadata) {
            let mut values = vec![
                (metadata.feature.as_str(), form),
                ("inception_internal_predicted", "true".into()),
            ];
            if features.contains(&score_feature) {
                values.push((&score_feature, score.to_string()));
            }
            additions.push((sentence.start + span.start..sentence.start + span.end, values));
        }
    }
    additions.retain(|(span, _)| !span.is_empty());
    let xmi = document.with(&metadata.layer, &additions).map_err(bad_xmi)?;
    Ok(json(&serde_json::json!({"document": xmi})))
}

/// Each call brings all of a project's documents, so it replaces what the project had.
pub fn train(server: &Server, body: &[u8]) -> Answer {
    let call: Call = parse(body)?;
    let (_, metadata) = (call.features()?, &call.metadata);
    let mut pairs = Vec::new();
    for cas in call.documents.as_ref().ok_or_else(|| Failure::bad("`documents` is missing"))? {
        let document = Document::parse(&cas.xmi).map_err(bad_xmi)?;
        let mut accepted = document.select(&metadata.layer, &metadata.feature).map_err(bad_xmi)?;
        accepted.retain(|it| !it.predicted && it.value.as_ref().is_some_and(|it| !it.is_empty()));
        accepted.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        for annotation in accepted {
            let text = &document.text[annotation.span];
            let form = annotation.value.unwrap_or_default();
            let units = match metadata.anchors_to("sentences") {
                true => align(text, &form),
                false => vec![Unit { span: 0..text.len(), gold: Some(form) }],
            };
            let pair = |unit: Unit| (compose(&text[unit.span]), unit.gold.unwrap_or_default());
            pairs.extend(units.into_iter().map(pair));
        }
    }
    pairs.retain(|(source, _)| (1..=LONGEST_SOURCE).contains(&source.len()));
    let project = Arc::new(Project::new(pairs));
    let mut projects = server.projects.0.lock().unwrap_or_else(PoisonError::into_inner);
    if projects.len() >= MAX_PROJECTS && !projects.contains_key(&metadata.key()) {
        return Err(Failure::bad(format!("the limit of {MAX_PROJECTS} projects is reached")));
    }
    projects.insert(metadata.key(), project);
    Ok(StatusCode::NO_CONTENT.into_response())
}
