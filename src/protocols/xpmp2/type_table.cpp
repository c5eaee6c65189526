#include "protocols/xpmp2/type_table.hpp"

#include "base/core/text.hpp"

#include <algorithm>

namespace flockwire::xpmp2 {
namespace {

struct KnownType {
  /// The first is the one that pilots get; the others only borrow the model.
  std::string_view types;
  /// Under AI/Aircraft/. Empty where the base package has nothing like it.
  std::string_view model;
  /// How the flyable aircraft's model files and folders begin.
  std::string_view names;
};

constexpr KnownType known_types[] = {
    {"A306 A30B A3ST", "A300/A300-default.xml", "a300"},
    {"A310", "A310/A310-default.xml", "a310"},
    {"A318", "A319/A319-default.xml", "a318"},
    {"A319 A19N", "A319/A319-default.xml", "a319"},
    {"A320 C919", "A320/A320-default.xml", "a320 a32x"},
    {"A20N", "A320/A320-default.xml", "a320neo a320-neo"},
    {"A321 A21N", "A321/A321-default.xml", "a321"},
    {"A332", "A332/A332-default.xml", "a332 a330-2 a330-mrtt"},
    {"A333", "A333/A333-default.xml", "a333 a330"},
    {"A339 A338", "339/339-Default.xml", "a339 a330-9"},
    {"A342", "A342/A342-default.xml", "a342 a340-2"},
    {"A343 IL96", "A343/A343-default.xml", "a343 a340"},
    {"A345", "A345/A345-default.xml", "a345 a340-5"},
    {"A346", "A346/A346-default.xml", "a346 a340-6"},
    {"A359 A35K", "A350/359-Default.xml", "a359 a350"},
    {"A388", "A380/388-Default.xml", "a388 a380"},
    {"BCS3 BCS1", "220/223-Default.xml", "a220 cs300"},
    {"B703 K35R E3TF DC87", "A342/A342-default.xml", "707 b707 kc135 kc-135"},
    {"B712 DC93", "717/717-default.xml", "717 b717"},
    {"B722", "727/Models/727-200.xml", "727 b727"},
    {"B733 B732", "733/733-Norwegian.xml", "733 737-1 737-2 737-3"},
    {"B734", "734/73P-Default.xml", "734 737-4"},
    {"B735", "735/735-Default.xml", "735 737-5"},
    {"B736", "736/736-Default.xml", "736 737-6"},
    {"B737 B37M", "736/736-Default.xml", "737-7"},
    {"B738 B38M P8", "738/738-default.xml", "737 738 b737 b738"},
    {"B739 B39M B3XM", "739/73J-Default.xml", "739 737-9"},
    {"B744 A124 C5M", "747/744-Default.xml", "747 744 b747"},
    {"B748", "747/74N-Default.xml", "747-8"},
    {"B752", "757/757-200-default.xml", "757 b757"},
    {"B753", "757/757-300-default.xml", "757-3"},
    {"B763", "767/767-JAL.xml", "767 b767"},
    {"B772 B77L", "777/77L-Default.xml", "777 b777"},
    {"B77W B773 B779", "777/77W-Default.xml", "777-3"},
    {"B788", "787/788-Default.xml", "787 b787"},
    {"B789 B78X", "787/789-Default.xml", "787-9"},
    {"MD11 DC10 L101", "M11/M1F-Default.xml", "md-11 md11 dc-10"},
    {"MD82", "MD80/MD80-American.xml", "md-8 md8"},
    {"MD90", "MD90/MD90-JAL.xml", "md-9 md9"},
    {"T154", "tu154b/Model/tu154b-model.xml", "tu154 tu-154"},
    {"CONC", "", "concorde"},
    {"CRJ2", "CR2/CR2-Default.xml", "crj-2 crj2"},
    {"CRJ7", "CR7/CR7-Default.xml", "crj"},
    {"CRJ9 CRJX", "CR9/CR9-Default.xml", "crj-9 crj9 crj1000"},
    {"E145 E135 E45X", "ERJ145/ERJ145-default.xml", "erj145 erj-145"},
    {"E170", "E70/ERJ170-Default.xml", "e170 erj170 embraer170 e-jet"},
    {"E75L E75S E175", "E70/ERJ175-Default.xml", "e175 erj175 embraer175"},
    {"E190 E290 SU95", "E90/E90-Default.xml", "e190 erj190 embraer190"},
    {"E195 E295", "E95/E95-Default.xml", "e195 erj195 embraer195"},
    {"F100", "Fokker-100/100-Austrian.xml", "fokker100 fokker-100"},
    {"F70", "Fokker-70/F70-Default.xml", "fokker70 fokker-70"},
    {"F50 F27", "Fokker-50/fokker50-KLM.xml", "fokker50 fokker-50"},
    {"B462 RJ85 RJ1H", "Bae146-200/Bae146-200-Lufthansa.xml", "bae146 bae-146"},
    {"AT45", "AT4/AT4-Default.xml", "atr-42 atr42"},
    {"AT72", "AT7/AT7-default.xml", "atr-72 atr72"},
    {"DH8C DH8A DH8B", "DH3/DH3-Default.xml", "dhc8 dhc-8"},
    {"DH8D", "DH4/DH4-Default.xml", "q400"},
    {"DHC7 C130 C30J A400", "DH7/DH7-ScandinavianAirlines.xml", "dhc7 dhc-7"},
    {"DHC6 D228 L410", "DHT/DHT-AirVanuatu.xml", "dhc6 dhc-6"},
    {"C130", "", "c130 c-130"},
    {"DC3", "", "dc3 dc-3 douglas-dc3"},
    {"SF34 E120", "SF3/SF3-LoganAir.xml", "saab340 saab-340"},
    {"SB20", "Saab-2000/Saab-2000-default.xml", "saab-2000"},
    {"JS41 JS32 SW4", "JS41/JS41-default.xml", "jetstream"},
    {"B190", "b1900d/Models/B1900D.xml", "b1900"},
    {"BE20 B350 BE9L BE30", "beech-200/beech-200-234.xml", "beech-200 kingair king-air"},
    {"BN2P", "BNI/BNI-LoganAir.xml", "bn2 bn-2 islander"},
    {"GL5T GLEX GL7T GLF4 GLF5 GLF6 FA7X F900 F2TH CL35 CL60", "CCX/GL5T-default.xml", "bombardier-global"},
    {"C550 C25A C510 C525 C560 C56X C680 C68A E50P E55P LJ35 LJ45 PC24 SF50", "Citation-Bravo/Models/Bravo-ai.xml",
     "citation bravo"},
    {"C750", "Citation-Bravo/Models/Bravo-ai.xml", "citationx citation-x"},
    {"C172 C150 C152", "c172/c-fgfs.xml", "c172 cessna172"},
    {"C182 C206 C210", "c182/Models/c182-dpm.xml", "c182 cessna182"},
    {"C208 PC12 PC6T TBM7 TBM8 TBM9 DHC2", "Cessna208Caravan/Models/Cessna208-ai.xml", "c208 cessna208"},
    {"DHC2", "", "dhc2 dhc-2"},
    {"C310 BE58 BE55 PA31", "c310/Models/c310-ai.xml", "c310"},
    {"PA34 PA44", "c310/Models/c310-ai.xml", "seneca pa34"},
    {"DA42 DA62", "Diamond-Da42/Models/da42-ai.xml", "da42 diamond-da42"},
    {"P28A PA24 PA32 PA46 SR20 SR22 S22T DA40 DV20 BE36 M20P", "pa-28/pa-28-hb-png.xml", "pa28 pa-28"},
    {"DR40", "DR400/Models/dr400-ai.xml", "dr400"},
    {"J3 PA18", "Cub/Models/Cub-ai.xml", "j3cub cub"},
    {"ULAC FK9", "FK9MK2/Models/fk9mk2-ai.xml", "fk9 dragonfly"},
    {"GLID AS21 DG40", "centrair-101/Centrair-101-F-CHGR.xml", "ask ls8 dg-101 bocian centrair"},
    {"BALL", "balloon/balloon2.xml", "balloon"},
    {"F14", "f-14b/Models/f-14b.xml", "f-14 f14"},
    {"F15", "F-15/Models/F-15.xml", "f-15 f15"},
    {"F16 F35", "f16/Models/f-16.xml", "f-16 f16"},
    {"F18H F18S", "F-18/Models/F-18.xml", "f-18 f18 fa-18"},
    {"EUFI RFAL", "eurofighter/Models/Typhoon.xml", "eurofighter typhoon"},
    {"MIR2", "Mirage2000/m2000-5_lowpoly.xml", "m2000 mirage-2000 mirage2000"},
    {"MG21", "MiG-21bis/Models/MiG-21bis.xml", "mig-21"},
    {"T38 HAWK", "T-38/Models/T38-model.xml", "t38 t-38"},
    {"SPIT", "Spitfire/Models/spitfire_model.xml", "spitfire"},
    {"P51", "Spitfire/Models/spitfire_model.xml", "p51 p-51"},
    // The base package has no helicopter, and a light aircraft is nearer than an airliner.
    {"EC35 EC30 EC45 AS50 A109 A139 B06 B407 R22 S76", "c172/c-fgfs.xml", "ec135 ec130 ec145"},
    {"B105", "c172/c-fgfs.xml", "bo105"},
    {"R44", "c172/c-fgfs.xml", "r44 r22"},
    {"H60", "c172/c-fgfs.xml", "uh60 uh-60"},
};

constexpr std::string_view ground_vehicle_model = "Models/Airport/Pushback/Goldhofert.xml";

std::string path_key(std::string_view path) {
  std::string key = to_lower(trim(path));
  std::replace(key.begin(), key.end(), '\\', '/');
  return key;
}

template <class Map>
std::string_view find_type(const Map& types, std::string_view path) {
  if (const auto whole = types.find(path); whole != types.end()) return whole->second;
  const std::vector<std::string_view> names = split(path, '/');
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    for (std::size_t size = name->size(); size > 0; --size) {
      if (const auto found = types.find(name->substr(0, size)); found != types.end()) return found->second;
    }
  }
  return {};
}

}  // namespace

TypeTable::TypeTable() {
  for (const KnownType& known : known_types) {
    const std::vector<std::string_view> types = split(known.types, ' ');
    for (const std::string_view name : split(known.names, ' ')) default_types_.emplace(name, types.front());
    if (known.model.empty()) continue;
    const std::string path = "AI/Aircraft/" + std::string(known.model);
    for (const std::string_view type : types) add_model(type, path);
    default_types_.emplace(path_key(path), types.front());
  }
  add_model("ZZZC", ground_vehicle_model);
  for (const char* name : {"followme", "goldhofert"}) default_types_.emplace(name, "ZZZC");
}

void TypeTable::add_model(std::string_view type, std::string_view model_path) {
  models_[to_lower(type)] = model_path;
}

void TypeTable::add_type(std::string_view name, std::string_view type) {
  added_types_[path_key(name)] = type;
}

std::string_view TypeTable::model_for(std::string_view type, std::string_view airline,
                                      std::string_view fallback) const {
  constexpr std::size_t family_letters = 3;
  for (const std::string_view candidate : {type, fallback}) {
    const std::string key = to_lower(trim(candidate));
    if (const auto own = models_.find(key + "/" + to_lower(airline)); own != models_.end()) return own->second;
    if (const auto exact = models_.find(key); exact != models_.end()) return exact->second;
    if (key.size() <= family_letters || key == "zzzz") continue;
    const std::string family = key.substr(0, family_letters);
    const auto relative = models_.lower_bound(family);
    if (relative != models_.end() && relative->first.starts_with(family)) return relative->second;
  }
  return models_.at("a320");
}

std::string_view TypeTable::type_for(std::string_view model_path) const {
  const std::string path = path_key(model_path);
  const std::string_view added = find_type(added_types_, path);
  return added.empty() ? find_type(default_types_, path) : added;
}

}  // namespace flockwire::xpmp2
