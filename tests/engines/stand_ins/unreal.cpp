// A game that calls the exported component. See hlsl_players.rs for what it reads and prints.

#include <fstream>
#include <iterator>
#include <sstream>

#include "KilnEffectComponent.h"
#include "KilnPartCollider.h"
#include "KilnPartsData.h"

using Numbers = std::vector<float>;

static UKilnEffectComponent effect;
static UKilnPartsData parts;

static void print(const std::string& name, const Numbers& numbers) {
    std::printf("%s\t", name.c_str());
    for (const float number : numbers) std::printf("%.9g ", number);
    std::printf("\n");
}

static void answer(const char* kind, const Numbers& numbers) {
    static int count = 0;
    print(FString::Printf("answer %05d %s", count++, kind).text, numbers);
}

static Numbers entries(const TArray<FString>& names) {
    Numbers found;
    for (const FString& name : names) {
        const auto at = std::find(parts.Names.begin(), parts.Names.end(), name);
        found.push_back(at == parts.Names.end() ? -1 : at - parts.Names.begin());
    }
    return found;
}

static void add(Numbers& numbers, FVector point) {
    for (const double number : {point.X, point.Y, point.Z}) numbers.push_back(number);
}

static void answer_impact(FVector point, float strength, float radius, const FString& part) {
    Numbers numbers = entries({part});
    add(numbers, point);
    numbers.insert(numbers.end(), {strength, radius});
    answer("impact", numbers);
}

static Numbers survey(const std::string& call, const std::string& name) {
    Numbers numbers;
    if (call == "healths") {
        for (const FString& part : parts.Names) numbers.push_back(effect.GetHealth(part));
    } else if (call == "shape") {
        UKilnPartCollider* shape = effect.AddPartShape(name, &actor);
        UPrimitiveComponent::registered.pop_back();
        for (const FVector& point : shape->GetBodySetup()->AggGeom.ConvexElems[0].VertexData) add(numbers, shape->transform.TransformPosition(point));
    } else if (call == "colliders") {
        for (size_t part = 0; part < UPrimitiveComponent::registered.size(); ++part) {
            if (!UPrimitiveComponent::registered[part]->collides) continue;
            numbers.push_back(part);
            add(numbers, UPrimitiveComponent::registered[part]->transform.place);
        }
    }
    return numbers;
}

int main(int, char** files) {
    effect.OnPartsFell.Broadcast = [](const TArray<FString>& fallen) { answer("fell", entries(fallen)); };
    effect.OnImpact.Broadcast = answer_impact;
    std::ifstream calls(files[1]);
    std::string call, name, rest;
    while (std::getline(calls, call, '\t') && std::getline(calls, name, '\t') && std::getline(calls, rest)) {
        std::istringstream words(rest);
        const Numbers numbers(std::istream_iterator<float>(words), {});
        const auto vector = [&] { return FVector{numbers[0], numbers[1], numbers[2]}; };
        if (call == "default") actor.mesh.parent.values[name] = numbers;
        else if (call == "part") parts.Names.Add(name);
        else if (call == "array") parts.Arrays.Add(name, rest);
        else if (call == "levels") parts.Levels.assign(numbers.begin(), numbers.end());
        else if (call == "width") (effect.Parts = &parts)->Width = numbers[0];
        else if (call == "begin") effect.BeginPlay();
        else if (call == "wait") world.seconds += numbers[0], effect.tick(numbers[0]);
        else if (call == "seek") effect.Seek(numbers[0]);
        else if (call == "play") effect.Play();
        else if (call == "pause") effect.Pause();
        else if (call == "number") effect.SetGameValueNumber(name, numbers[0]);
        else if (call == "vector") effect.SetGameValueVector(name, vector());
        else if (call == "color") effect.SetGameValueColor(name, FLinearColor(vector()));
        else if (call == "impact") effect.AddImpact(vector(), numbers[3]);
        else if (call == "set") actor.mesh.dynamic.values.at(name) = numbers;
        else if (call == "health") effect.SetHealth(name, numbers[0]);
        else if (call == "repair") effect.Repair();
        else if (call == "scale") actor.mesh.transform.scale = numbers[0];
        else if (call == "hide_falls") effect.bShowFalls = false;
        else if (call == "damage") answer("destroyed", entries(effect.Damage(vector(), numbers[3], numbers[4])));
        else if (call == "part_at") answer("part_at", entries({effect.PartAt(vector())}));
        else if (call == "healths" || call == "shape" || call == "colliders" || call == "look") answer(call.c_str(), survey(call, name));
        else return 1;
    }
    for (const auto& [parameter, numbers] : actor.mesh.dynamic.values) print(parameter, numbers);
    for (const auto& [parameter, texture] : actor.mesh.dynamic.textures) {
        Numbers words;
        for (const FColor& texel : texture->uploaded) words.push_back(texel.R << 16 | texel.G << 8 | texel.B);
        print(parameter, words);
    }
    std::printf("seconds\t%.9g\n", world.seconds);
}
