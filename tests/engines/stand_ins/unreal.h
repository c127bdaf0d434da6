// What the exported component uses of Unreal. Each of its includes stands for this file.

#pragma once

#include <cstdlib>
#include <functional>

#include "unreal_core.h"

#define UCLASS(...)
#define UPROPERTY(...)
#define UFUNCTION(...)
#define USTRUCT(...)
#define UENUM(...)
#define GENERATED_BODY()
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(name, A, a) struct name { std::function<void(A)> Broadcast; }
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_FourParams(name, A, a, B, b, C, c, D, d) struct name { std::function<void(A, B, C, D)> Broadcast; }
#define TEXT(text) text
#define UE_LOG(category, level, ...) log_error(FString::Printf(__VA_ARGS__))

inline bool are_errors_expected = false;

inline void log_error(const FString& message) {
    std::fprintf(are_errors_expected ? stdout : stderr, "%s\t\n", *message);
    if (!are_errors_expected) std::exit(1);
}

template <class T> using TObjectPtr = T*;
template <class Signature> using TFunction = std::function<Signature>;
template <class To, class From> To* Cast(From* object) { return dynamic_cast<To*>(object); }

// Nothing is ever collected here, so the two are alike.
template <class T> struct TWeakObjectPtr {
    T* object;
    TWeakObjectPtr(T* object = nullptr) : object(object) {}
    T* Get() const { return object; }
    T* operator->() const { return object; }
    T& operator*() const { return *object; }
    bool IsValid() const { return object; }
    bool operator==(const TWeakObjectPtr& other) const { return object == other.object; }
    void Reset(T* next = nullptr) { object = next; }
};
template <class T> using TStrongObjectPtr = TWeakObjectPtr<T>;

template <class T> T* NewObject(void*) { return new T(); }
inline bool IsValid(const void* object) { return object; }

class UDataAsset {};
class UAssetUserData {};
struct FApp { static bool CanEverRender() { return true; } };

struct FName {
    std::string text;
    FName(const TCHAR* text = "") : text(text) {}
    FString ToString() const { return text; }
    bool operator==(const FName& other) const { return text == other.text; }
};

struct FHashedMaterialParameterInfo {
    FName Name;
    explicit FHashedMaterialParameterInfo(FName name) : Name(name) {}
};

struct FLinearColor {
    float R, G, B;
    FLinearColor(float r = 0, float g = 0, float b = 0) : R(r), G(g), B(b) {}
    explicit FLinearColor(FVector vector) : R(vector.X), G(vector.Y), B(vector.Z) {}
    bool operator!=(const FLinearColor& other) const { return R != other.R || G != other.G || B != other.B; }
    static const FLinearColor Black;
};
inline const FLinearColor FLinearColor::Black(0, 0, 0);

enum { PF_R8G8B8A8, PF_A32B32G32R32F, TF_Nearest, LOCK_READ_WRITE, BLEND_Opaque };

class UTexture {};

class UTexture2D : public UTexture {
public:
    struct Texel { uint8 R, G, B, A; };
    struct Bulk { std::vector<Texel> texels; void* Lock(int) { return texels.data(); } void Unlock() {} };
    struct Mip { Bulk BulkData; } Mips[1];
    std::vector<Texel> uploaded;
    bool SRGB = true;
    int Filter, format;

    UTexture2D* GetPlatformData() { return this; }
    void UpdateResource() { uploaded = Mips[0].BulkData.texels; }
    static UTexture2D* CreateTransient(int32 width, int32 height, int format) {
        auto* texture = new UTexture2D();
        texture->format = format;
        texture->Mips[0].BulkData.texels.resize(width * height * (format == PF_R8G8B8A8 ? 1 : 4));
        return texture;
    }
};

struct FTimerHandle {};

struct FTimerManager {
    // The seconds left to each, and what it calls.
    std::vector<std::pair<double, std::function<void()>>> timers;

    template <class T> void SetTimer(FTimerHandle&, T* object, void (T::*method)(), float delay) {
        if (delay > 0) timers.emplace_back(delay, [=] { (object->*method)(); });
    }
    void tick(double seconds) {
        for (auto& [left, call] : timers) {
            if (left > 0 && (left -= seconds) <= 0) call();
        }
    }
};

class UWorld {
public:
    double seconds = 0;
    FTimerManager timers;

    double GetTimeSeconds() const { return seconds; }
    FTimerManager& GetTimerManager() { return timers; }
    bool IsGameWorld() const { return true; }
};

inline UWorld world;

class UMaterialInterface {
public:
    std::map<std::string, std::vector<float>> values;

    int GetBlendMode() const { return BLEND_Opaque; }
    bool GetTextureParameterValue(const FHashedMaterialParameterInfo&, UTexture*&) const { return false; }
    bool GetScalarParameterValue(const FHashedMaterialParameterInfo& info, float& value) const {
        if (!has(info.Name, 1)) return false;
        value = values.at(info.Name.text)[0];
        return true;
    }
    bool GetVectorParameterValue(const FHashedMaterialParameterInfo& info, FLinearColor& value) const {
        if (!has(info.Name, 3)) return false;
        const std::vector<float>& own = values.at(info.Name.text);
        value = {own[0], own[1], own[2]};
        return true;
    }

protected:
    bool has(const FName& name, size_t width) const { return values.count(name.text) && values.at(name.text).size() == width; }
};

// A parameter that the material lacks has no effect.
class UMaterialInstanceDynamic : public UMaterialInterface {
public:
    std::map<std::string, UTexture2D*> textures;

    static UMaterialInstanceDynamic* Create(UMaterialInterface* parent, void*) {
        auto* material = new UMaterialInstanceDynamic();
        material->values = parent->values;
        return material;
    }
    void SetTextureParameterValue(FName name, UTexture* texture) { textures[name.text] = static_cast<UTexture2D*>(texture); }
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
struct FBoxSphereBounds { FVector BoxExtent, Origin; FBox GetBox() const { return {Origin - BoxExtent, Origin + BoxExtent}; } };
struct FKConvexElem { TArray<FVector> VertexData; void UpdateElemBox() {} };

class UBodySetup {
public:
    struct { TArray<FKConvexElem> ConvexElems; FBoxSphereBounds CalcAABB(const FTransform&) const { return {}; } } AggGeom;
    FGuid BodySetupGuid;
    ECollisionTraceFlag CollisionTraceFlag;
    bool bHasCookedCollisionData;
    void CreatePhysicsMeshes() {}
};

enum class EUpdateTransformFlags { None };
enum class ETeleportType { None };

enum class FAttachmentTransformRules { KeepRelativeTransform, SnapToTargetIncludingScale };
enum class FDetachmentTransformRules { KeepRelativeTransform };
class AActor;

class USceneComponent {
public:
    // Within its parent. A collider has none.
    FTransform transform;
    USceneComponent* parent = nullptr;
    TArray<USceneComponent*> children;
    TArray<FName> ComponentTags;
    bool is_visible = true;
    struct {
        std::function<void(USceneComponent*)> Broadcast = [](USceneComponent*) {};
        template <class T, class Method> void AddUObject(T* object, Method method) {
            Broadcast = [=](USceneComponent* moved) { (object->*method)(moved, EUpdateTransformFlags::None, ETeleportType::None); };
        }
    } TransformUpdated;

    virtual ~USceneComponent() = default;
    UWorld* GetWorld() const { return &world; }
    AActor* GetOwner() const { return nullptr; }
    FTransform GetRelativeTransform() const { return transform; }
    FTransform GetComponentTransform() const { return parent ? transform * parent->GetComponentTransform() : transform; }
    FVector GetComponentLocation() const { return GetComponentTransform().place; }
    USceneComponent* GetAttachParent() const { return parent; }
    bool IsAttachedTo(const USceneComponent* other) const { return parent && (parent == other || parent->IsAttachedTo(other)); }
    bool ComponentHasTag(FName tag) const { return ComponentTags.Contains(tag); }
    void SetVisibility(bool shows) { is_visible = shows; }
    bool IsVisible() const { return is_visible; }
    void DestroyComponent() { DetachFromComponent({}); }
    void GetChildrenComponents(bool, TArray<USceneComponent*>& found) const {
        for (USceneComponent* child : children) found.Add(child), child->GetChildrenComponents(true, found);
    }
    void DetachFromComponent(FDetachmentTransformRules) {
        if (parent) parent->children.erase(parent->children.begin() + parent->children.Find(this));
        parent = nullptr;
    }
    void AttachToComponent(USceneComponent* to, FAttachmentTransformRules rules) {
        DetachFromComponent({});
        (parent = to)->children.Add(this);
        if (rules == FAttachmentTransformRules::SnapToTargetIncludingScale) transform = {};
    }
};

class UPrimitiveComponent : public USceneComponent {
public:
    using Super = UPrimitiveComponent;
    static inline std::vector<UPrimitiveComponent*> registered;
    bool collides = true;
    float BoundsScale = 1;

    virtual UBodySetup* GetBodySetup() { return nullptr; }
    virtual FBoxSphereBounds CalcBounds(const FTransform&) const { return {}; }
    ECollisionEnabled GetCollisionEnabled() const { return collides ? ECollisionEnabled::QueryAndPhysics : ECollisionEnabled::NoCollision; }
    void SetCastShadow(bool) {}
    void SetRelativeTransform(const FTransform& to) { transform = to; }
    void SetWorldTransform(const FTransform& to) { transform = to; }
    void SetCollisionEnabled(ECollisionEnabled mode) { collides = mode != ECollisionEnabled::NoCollision; }
    void SetBoundsScale(float scale) { BoundsScale = scale; }
    void SetCollisionProfileName(FName) {}
    virtual void SetupAttachment(UPrimitiveComponent*) {}
    void RegisterComponent() { registered.push_back(this); }
};

#include "unreal_meshes.h"

class AActor {
public:
    UMeshComponent& mesh = own_mesh.GetRefSkeleton().GetNum() > 0 ? *static_cast<UMeshComponent*>(new USkeletalMeshComponent()) : *new UStaticMeshComponent();
    FString GetName() const { return "Actor"; }
    void GetComponents(TArray<UMeshComponent*>& found) { found.Add(&mesh); }
};

struct EEndPlayReason { enum Type { Destroyed }; };
enum ELevelTick { LEVELTICK_All };
enum ETickingGroup { TG_DuringPhysics, TG_PostUpdateWork };
struct FActorComponentTickFunction { bool bCanEverTick = false, bStartWithTickEnabled = true; ETickingGroup TickGroup; };

class UActorComponent {
public:
    using Super = UActorComponent;
    static inline std::vector<UActorComponent*> all;
    FActorComponentTickFunction PrimaryComponentTick;
    AActor* owner = new AActor();
    bool ticks = false;

    UActorComponent() { all.push_back(this); }
    virtual ~UActorComponent() = default;
    void SetComponentTickEnabled(bool is_on) { ticks = is_on && PrimaryComponentTick.bCanEverTick; }
    virtual void TickComponent(float, ELevelTick, FActorComponentTickFunction*) {}
    virtual void BeginPlay() {}
    virtual void EndPlay(EEndPlayReason::Type) {}
    AActor* GetOwner() const { return owner; }
    UWorld* GetWorld() const { return &world; }
};

template <class T> struct TObjectIterator {
    size_t at = 0;
    explicit operator bool() const { return at < UActorComponent::all.size(); }
    void operator++() { ++at; }
    T* operator->() const { return static_cast<T*>(UActorComponent::all[at]); }
};
