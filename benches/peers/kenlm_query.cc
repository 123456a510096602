// Times queries of KenLM's probing model, as lm/examples/query.rs does for ours.
//
// kenlm_query ARPA TEXT PASSES

#include "lm/model.hh"

#include <chrono>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

static double resident_megabytes() {
  std::ifstream status("/proc/self/status");
  std::string field;
  while (status >> field && field != "RssAnon:") {}
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

int main(int count, char **arguments) {
  if (count != 4) {
    std::fputs("expected ARPA TEXT PASSES\n", stderr);
    return 2;
  }
  lm::ngram::Config config;
  config.messages = nullptr;
  const double before = resident_megabytes();
  const lm::ngram::ProbingModel model(arguments[1], config);
  const double megabytes = resident_megabytes() - before;

  const lm::WordIndex end = model.GetVocabulary().EndSentence();
  std::vector<lm::WordIndex> ids;
  std::ifstream text(arguments[2]);
  for (std::string line, word; std::getline(text, line); ids.push_back(end)) {
    for (std::istringstream words(line); words >> word;) {
      ids.push_back(model.GetVocabulary().Index(word));
    }
  }

  const int passes = std::stoi(arguments[3]);
  const auto start = std::chrono::steady_clock::now();
  double total = 0;
  for (int pass = 0; pass < passes; ++pass) {
    // Two states take turns, so that none is copied.
    lm::ngram::State states[2];
    const lm::ngram::State *state = &model.BeginSentenceState();
    unsigned turn = 0;
    for (const lm::WordIndex id : ids) {
      lm::ngram::State &next = states[turn ^= 1];
      total += model.FullScore(*state, id, next).prob;
      state = id == end ? &model.BeginSentenceState() : &next;
    }
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::printf("{\"seconds\": %.9f, \"queries\": %zu, \"total\": %.6f, \"megabytes\": %.6f}\n",
              seconds.count(), ids.size() * passes, total, megabytes);
}
