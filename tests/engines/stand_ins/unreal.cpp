// A game that calls the exported component. See players.rs for what it reads and prints.

#include <fstream>
#include <iterator>
#include <sstream>

#include "KilnEffectComponent.h"

int main(int, char** files) {
    UKilnEffectComponent effect;
    std::ifstream calls(files[1]);
    std::string call, name, rest;
    while (std::getline(calls, call, '\t') && std::getline(calls, name, '\t') && std::getline(calls, rest)) {
        std::istringstream words(rest);
        const std::vector<float> numbers(std::istream_iterator<float>(words), {});
        const auto vector = [&] { return FVector{numbers[0], numbers[1], numbers[2]}; };
        if (call == "default") actor.mesh.parent.values[name] = numbers;
        else if (call == "begin") effect.BeginPlay();
        else if (call == "wait") world.seconds += numbers[0];
        else if (call == "seek") effect.Seek(numbers[0]);
        else if (call == "play") effect.Play();
        else if (call == "pause") effect.Pause();
        else if (call == "number") effect.SetGameValueNumber({name}, numbers[0]);
        else if (call == "vector") effect.SetGameValueVector({name}, vector());
        else if (call == "color") effect.SetGameValueColor({name}, FLinearColor(vector()));
        else if (call == "impact") effect.AddImpact(vector(), numbers[3]);
        else if (call == "set") actor.mesh.dynamic.values.at(name) = numbers;
        else return 1;
    }
    for (const auto& [parameter, numbers] : actor.mesh.dynamic.values) {
        std::printf("%s\t", parameter.c_str());
        for (const float number : numbers) std::printf("%.9g ", number);
        std::printf("\n");
    }
    std::printf("seconds\t%.9g\n", world.seconds);
}
