// What the exported component uses of Unreal. Each of its includes stands for this file.

#pragma once

#include <cstdio>
#include <cstdlib>
#include <functional>

#include "unreal_core.h"

#define UCLASS(...)
#define UPROPERTY(...)
#define UFUNCTION(...)
#define UENUM(...)
#define GENERATED_BODY()
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(name, A, a) struct name { std::function<void(A)> Broadcast; }
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_FourParams(name, A, a, B, b, C, c, D, d) struct name { std::function<void(A, B, C, D)> Broadcast; }
#define TEXT(text) text
#define UE_LOG(category, level, ...) (std::fprintf(stderr, __VA_ARGS__), std::exit(1))

template <class T> using TObjectPtr = T*;

template <class T> T* NewObject(void*) { return new T(); }

class UDataAsset {};

struct FName {
    std::string text;
    FName(const TCHAR* text) : text(text) {}
};

struct FHashedMaterialParameterInfo {
    FName Name;
    explicit FHashedMaterialParameterInfo(FName name) : Name(name) {}
};

struct FLinearColor {
    float R, G, B;
    FLinearColor(float r, float g, float b) : R(r), G(g), B(b) {}
    explicit FLinearColor(FVector vector) : R(vector.X), G(vector.Y), B(vector.Z) {}
    static const FLinearColor Black;
};
inline const FLinearColor FLinearColor::Black(0, 0, 0);

struct FColor {
    uint8 B, G, R, A = 255;
    FColor(uint8 r = 0, uint8 g = 0, uint8 b = 0) : B(b), G(g), R(r) {}
    bool operator==(const FColor& other) const { return R == other.R && G == other.G && B == other.B; }
};

enum { PF_B8G8R8A8, TF_Nearest, LOCK_READ_WRITE };

class UTexture2D {
public:
    struct Bulk { std::vector<FColor> texels; void* Lock(int) { return texels.data(); } void Unlock() {} };
    struct Mip { Bulk BulkData; } Mips[1];
    std::vector<FColor> uploaded;
    bool SRGB = true;
    int Filter;

    UTexture2D* GetPlatformData() { return this; }
    void UpdateResource() { uploaded = Mips[0].BulkData.texels; }
    static UTexture2D* CreateTransient(int32 width, int32 height, int) {
        auto* texture = new UTexture2D();
        texture->Mips[0].BulkData.texels.resize(width * height);
        return texture;
    }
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
    std::map<std::string, UTexture2D*> textures;

    void SetTextureParameterValue(FName name, UTexture2D* texture) { textures[name.text] = texture; }
    void SetScalarParameterValue(FName name, float value) {
        if (has(name, 1)) values[name.text] = {value};
    }
    void SetVectorParameterValue(FName name, FLinearColor value) {
        if (has(name, 3)) values[name.text] = {value.R, value.G, value.B};
    }
};

enum class ECollisionEnabled { NoCollision, QueryAndPhysics };
enum ECollisionTraceFlag { CTF_UseSimpleAsComplex };
struct FGuid { static FGuid NewGuid() { return {}; } };
struct FBoxSphereBounds {};
struct FKConvexElem { TArray<FVector> VertexData; void UpdateElemBox() {} };

class UBodySetup {
public:
    struct { TArray<FKConvexElem> ConvexElems; FBoxSphereBounds CalcAABB(const FTransform&) const { return {}; } } AggGeom;
    FGuid BodySetupGuid;
    ECollisionTraceFlag CollisionTraceFlag;
    bool bHasCookedCollisionData;
    void CreatePhysicsMeshes() {}
};

class UPrimitiveComponent {
public:
    using Super = UPrimitiveComponent;
    static inline std::vector<UPrimitiveComponent*> registered;
    FTransform transform;
    bool collides = true;

    virtual ~UPrimitiveComponent() = default;
    virtual UBodySetup* GetBodySetup() { return nullptr; }
    virtual FBoxSphereBounds CalcBounds(const FTransform&) const { return {}; }
    FTransform GetComponentTransform() const { return transform; }
    void SetRelativeTransform(const FTransform& to) { transform = to; }
    void SetWorldTransform(const FTransform& to) { transform = to; }
    void SetCollisionEnabled(ECollisionEnabled mode) { collides = mode != ECollisionEnabled::NoCollision; }
    void SetCollisionProfileName(FName) {}
    void SetupAttachment(UPrimitiveComponent*) {}
    void RegisterComponent() { registered.push_back(this); }
};

class UStaticMeshComponent : public UPrimitiveComponent {
public:
    UMaterialInterface parent;
    UMaterialInstanceDynamic dynamic;

    int32 GetNumMaterials() const { return 1; }
    UMaterialInterface* GetMaterial(int32) { return &parent; }
    UMaterialInstanceDynamic* CreateDynamicMaterialInstance(int32) {
        dynamic.Parent = &parent;
        dynamic.values = parent.values;
        return &dynamic;
    }
};

class AActor {
public:
    UStaticMeshComponent mesh;
    FString GetName() const { return "Actor"; }
    void GetComponents(TArray<UStaticMeshComponent*>& found) { found.Add(&mesh); }
};

struct UWorld {
    double seconds = 0;
    double GetTimeSeconds() const { return seconds; }
};

inline AActor actor;
inline UWorld world;

enum ELevelTick { LEVELTICK_All };
struct FActorComponentTickFunction { bool bCanEverTick = false, bStartWithTickEnabled = true; };

class UActorComponent {
public:
    using Super = UActorComponent;
    FActorComponentTickFunction PrimaryComponentTick;
    bool ticks = false;

    void SetComponentTickEnabled(bool is_on) { ticks = is_on && PrimaryComponentTick.bCanEverTick; }
    virtual void TickComponent(float, ELevelTick, FActorComponentTickFunction*) {}
    void tick(float seconds) {
        if (ticks) TickComponent(seconds, LEVELTICK_All, &PrimaryComponentTick);
    }
    virtual ~UActorComponent() = default;
    virtual void BeginPlay() {}
    AActor* GetOwner() const { return &actor; }
    UWorld* GetWorld() const { return &world; }
};
