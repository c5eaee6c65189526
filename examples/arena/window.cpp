#include "window.hpp"

#define SDL_MAIN_HANDLED
#include <SDL.h>

#include <numbers>
#include <stdexcept>
#include <string>

namespace arena {
namespace {

constexpr int window_pixels = 720;
constexpr double pixels_per_m = window_pixels / (2 * half_width_m);
constexpr int circle_sides = 20;

}  // namespace

Window::Window() {
  if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
      SDL_CreateWindowAndRenderer(window_pixels, window_pixels, 0, &window_, &renderer_) != 0) {
    throw std::runtime_error(std::string("cannot open a window: ") + SDL_GetError());
  }
}

Window::~Window() {
  SDL_DestroyRenderer(renderer_);
  SDL_DestroyWindow(window_);
  SDL_Quit();
}

std::optional<Move> Window::read_controls(const Vec3& own_place_m) {
  bool clicked = false;
  for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
    if (event.type == SDL_QUIT) return std::nullopt;
    clicked = clicked || event.type == SDL_MOUSEBUTTONDOWN;
  }
  const Uint8* keys = SDL_GetKeyboardState(nullptr);
  int x = 0;
  int y = 0;
  const bool held = SDL_GetMouseState(&x, &y) != 0;
  const Vec3 towards = Vec3{x / pixels_per_m - half_width_m, half_width_m - y / pixels_per_m, 0} - own_place_m;
  return Move{{.east = keys[SDL_SCANCODE_D] - keys[SDL_SCANCODE_A],
               .north = keys[SDL_SCANCODE_W] - keys[SDL_SCANCODE_S],
               .aim = std::atan2(towards.y, towards.x),
               .fire = clicked || held}};
}

void Window::draw(Player& player) {
  SDL_SetRenderDrawColor(renderer_, 20, 24, 32, 255);
  SDL_RenderClear(renderer_);
  const native::Character* own = player.client.character();
  for (const native::Entity* entity : player.client.entities()) {
    const auto body = player.client.pose_in(player.view, entity->id);
    if (!body) continue;
    const bool ours = own != nullptr && own->entity == entity->id;
    SDL_SetRenderDrawColor(renderer_, ours ? 90 : 255, ours ? 200 : 130, ours ? 255 : 90, 255);
    draw_fighter(*body, entity->custom.as<Fighter>().value_or(Fighter{}).state.health);
  }
  SDL_SetRenderDrawColor(renderer_, 255, 240, 150, 255);
  for (const Player::Tracer& tracer : player.tracers) line(tracer.from_m, tracer.to_m);
  SDL_RenderPresent(renderer_);

  const auto round_trip_ms = std::chrono::round<std::chrono::milliseconds>(player.client.link().round_trip).count();
  const std::string title = "arena: " + std::to_string(player.confirmed_hits()) + " hits, round trip " +
                            std::to_string(round_trip_ms) + " ms";
  if (title != SDL_GetWindowTitle(window_)) SDL_SetWindowTitle(window_, title.c_str());
}

void Window::draw_fighter(const Kinematics& body, int health) {
  const auto rim = [&](int side) {
    return body.position_m + facing(2 * std::numbers::pi * side / circle_sides) * radius_m;
  };
  for (int side = 0; side < circle_sides; ++side) line(rim(side), rim(side + 1));
  line(body.position_m, body.position_m + body.attitude * Vec3{2 * radius_m, 0, 0});
  const Vec3 bar = body.position_m + Vec3{-radius_m, 1.5 * radius_m, 0};
  line(bar, bar + Vec3{2 * radius_m * health / full_health, 0, 0});
}

void Window::line(const Vec3& from_m, const Vec3& to_m) {
  const auto pixel = [](double metres) { return static_cast<float>((half_width_m + metres) * pixels_per_m); };
  SDL_RenderDrawLineF(renderer_, pixel(from_m.x), pixel(-from_m.y), pixel(to_m.x), pixel(-to_m.y));
}

}  // namespace arena
