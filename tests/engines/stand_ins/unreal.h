// What the exported component uses of Unreal. Each of its includes stands for this file.

#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#define UCLASS(...)
#define UPROPERTY(...)
#define UFUNCTION(...)
#define GENERATED_BODY() using Super = UActorComponent;
#define TEXT(text) text
#define UE_LOG(category, level, ...) (std::fprintf(stderr, __VA_ARGS__), std::exit(1))

using int32 = int;
using TCHAR = char;
template <class T> using TObjectPtr = T*;

template <class T> struct TArray : std::vector<T> {
    int32 Num() const { return static_cast<int32>(this->size()); }
    void Add(T item) { this->push_back(item); }
};

struct FString {
    std::string text;
    const TCHAR* operator*() const { return text.c_str(); }
    template <class... Values> static FString Printf(const TCHAR* format, Values... values) {
        char printed[1024];
        std::snprintf(printed, sizeof printed, format, values...);
        return {printed};
    }
};

struct FName {
    std::string text;
    FName(const TCHAR* text) : text(text) {}
};

struct FHashedMaterialParameterInfo {
    FName Name;
    explicit FHashedMaterialParameterInfo(FName name) : Name(name) {}
};

struct FVector { double X, Y, Z; };

struct FLinearColor {
    float R, G, B;
    FLinearColor(float r, float g, float b) : R(r), G(g), B(b) {}
    explicit FLinearColor(FVector vector) : R(vector.X), G(vector.Y), B(vector.Z) {}
    static const FLinearColor Black;
};
inline const FLinearColor FLinearColor::Black(0, 0, 0);

struct FTransform {
    FVector InverseTransformPosition(FVector point) const { return point; }
};

class UMaterialInterface {
public:
    std::map<std::string, std::vector<float>> values;

    bool GetScalarParameterValue(const FHashedMaterialParameterInfo& info, float& value) const {
        if (!has(info.Name, 1)) return false;
        value = values.at(info.Name.text)[0];
        return true;
    }
    bool GetVectorParameterValue(const FHashedMaterialParameterInfo& info, FLinearColor&) const { return has(info.Name, 3); }

protected:
    bool has(const FName& name, size_t width) const { return values.count(name.text) && values.at(name.text).size() == width; }
};

// A parameter that the material lacks has no effect.
class UMaterialInstanceDynamic : public UMaterialInterface {
public:
    UMaterialInterface* Parent;

    void SetScalarParameterValue(FName name, float value) {
        if (has(name, 1)) values[name.text] = {value};
    }
    void SetVectorParameterValue(FName name, FLinearColor value) {
        if (has(name, 3)) values[name.text] = {value.R, value.G, value.B};
    }
};

class UStaticMeshComponent {
public:
    UMaterialInterface parent;
    UMaterialInstanceDynamic dynamic;

    int32 GetNumMaterials() const { return 1; }
    UMaterialInterface* GetMaterial(int32) { return &parent; }
    FTransform GetComponentTransform() const { return {}; }
    UMaterialInstanceDynamic* CreateDynamicMaterialInstance(int32) {
        dynamic.Parent = &parent;
        dynamic.values = parent.values;
        return &dynamic;
    }
};

struct AActor {
    UStaticMeshComponent mesh;
    FString GetName() const { return {"Actor"}; }
    void GetComponents(TArray<UStaticMeshComponent*>& found) { found.Add(&mesh); }
};

struct UWorld {
    double seconds = 0;
    double GetTimeSeconds() const { return seconds; }
};

inline AActor actor;
inline UWorld world;

class UActorComponent {
public:
    virtual ~UActorComponent() = default;
    virtual void BeginPlay() {}
    AActor* GetOwner() const { return &actor; }
    UWorld* GetWorld() const { return &world; }
};
