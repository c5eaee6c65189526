#include <flockwire/flightgear/message.hpp>
#include <flockwire/motion/tracker.hpp>

#include <greeting.hpp>

#include <iostream>

int main() {
  flockwire::motion::Tracker tracker;
  tracker.push(flockwire::flightgear::to_sample({.velocity_body_mps = {200, 0, 0}}));
  greeting::Hello hello;
  hello.where.metres = tracker.at(std::chrono::milliseconds{250}).state.position_m.x;
  std::cout << hello.where.metres << '\n';
}
