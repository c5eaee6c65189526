// One line of `watch --format jsonl`, by our own writer and by the library that writes all other JSON.
#include "tools/json_line.hpp"

#include <benchmark/benchmark.h>
#include <nlohmann/json.hpp>

#include <array>
#include <cmath>

namespace {

constexpr std::array texts{"id", "protocol", "name", "model", "type"};
constexpr std::array numbers{"time", "age_s", "lat_deg", "lon_deg", "alt_m", "heading_deg", "pitch_deg", "roll_deg"};
constexpr std::array vectors{"ecef_m", "attitude", "velocity_mps", "body_rate_radps"};
constexpr double step = 1.2345678;

void own_writer(benchmark::State& state) {
  double value = 0;
  while (state.KeepRunning()) {
    value += step;
    flockwire::tools::JsonLine line;
    for (const char* key : texts) line.text(key, "DLH400");
    for (const char* key : numbers) line.number(key, value, 6);
    for (const char* key : vectors) line.numbers(key, {value, value + 1, value + 2}, 6);
    benchmark::DoNotOptimize(line.finish());
  }
}

void library_with_object_reused(benchmark::State& state) {
  const auto six_places = [](double exact) { return std::round(exact * 1e6) / 1e6; };
  nlohmann::ordered_json line;
  double value = 0;
  while (state.KeepRunning()) {
    value += step;
    for (const char* key : texts) line[key] = "DLH400";
    for (const char* key : numbers) line[key] = six_places(value);
    for (const char* key : vectors) {
      nlohmann::ordered_json& vector = line[key];
      for (unsigned axis = 0; axis < 3; ++axis) vector[axis] = six_places(value + axis);
    }
    benchmark::DoNotOptimize(line.dump());
  }
}

BENCHMARK(own_writer);
BENCHMARK(library_with_object_reused);

}  // namespace

BENCHMARK_MAIN();
