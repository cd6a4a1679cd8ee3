#include "tune/confirmation.hpp"

namespace pyro::tune {

std::vector<RivalResults> takeRound(TrialRunner& runner, const std::vector<Rivals>& sets,
                                    int round) {
  const auto placeOfTurn = [&](const Rivals& rivals, size_t turn) {
    return (turn + static_cast<size_t>(round)) % rivals.size();
  };
  std::vector<Trial> trials;
  for (const Rivals& rivals : sets) {
    for (size_t turn = 0; turn < rivals.size(); ++turn)
      trials.push_back(rivals[placeOfTurn(rivals, turn)]);
  }
  const RivalResults taken = runner.take(trials);

  std::vector<RivalResults> results;
  auto next = taken.begin();
  for (const Rivals& rivals : sets) {
    RivalResults& ofSet = results.emplace_back(rivals.size());
    for (size_t turn = 0; turn < rivals.size(); ++turn) ofSet[placeOfTurn(rivals, turn)] = *next++;
  }
  return results;
}

Estimate logSpeedupOf(const std::vector<double>& before, const std::vector<double>& after) {
  std::vector<double> ratios = before;
  for (size_t i = 0; i < ratios.size(); ++i) ratios[i] /= after[i];
  return meanOf(momentsOf(logarithms(ratios)));
}

bool isConfirmedGain(const std::vector<double>& before, const std::vector<double>& after) {
  if (after.size() < 2 || !std::ranges::equal(after, before, std::less())) return false;
  // Three wins in a row happen by chance once in eight times.
  const Estimate gain = logSpeedupOf(before, after);
  return gain.value() > gain.margin(0.05);
}

}  // namespace pyro::tune
