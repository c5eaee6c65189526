#pragma once

#include "player.hpp"

#include <memory>
#include <optional>

struct SDL_Window;
struct SDL_Renderer;

namespace arena {

/// The screen, keyboard and mouse. Nothing here is about the network.
class Window {
 public:
  /// Throws std::runtime_error if there is no display.
  Window();
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  /// Nothing once the user has closed the window.
  static std::optional<Move> read_controls(const Vec3& own_place_m);
  void draw(Player& player);

 private:
  void line(const Vec3& from_m, const Vec3& to_m);
  void draw_fighter(const Kinematics& body, int health);

  SDL_Window* window_ = nullptr;
  SDL_Renderer* renderer_ = nullptr;
};

}  // namespace arena
