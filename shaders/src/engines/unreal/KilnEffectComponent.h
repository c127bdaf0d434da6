// Copy the .h and .cpp files of this folder into a game module once. They serve every effect that Kiln exports.

#pragma once

#include "CoreMinimal.h"
#include "Components/ActorComponent.h"
#include "KilnPartShapes.h"
#include "KilnPartStates.h"
#include "KilnEffectComponent.generated.h"

class UKilnPartCollider;
class UKilnPartsData;
class UMaterialInstanceDynamic;
class UStaticMeshComponent;
class UTexture2D;

UENUM(BlueprintType)
enum class EKilnCollision : uint8
{
	WithSupport,
	On,
	Off
};

DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FKilnPartsFell, const TArray<FString>&, Parts);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_FourParams(FKilnImpact, FVector, Point, float, Strength, float, Radius, const FString&, Part);

/** Plays the effect on its actor's first static mesh that has one. It ticks only if it has Parts. */
UCLASS(ClassGroup = (Kiln), meta = (BlueprintSpawnableComponent))
class UKilnEffectComponent : public UActorComponent
{
	GENERATED_BODY()

public:
	UKilnEffectComponent();

	/** Whether Play is called as the game starts. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Kiln")
	bool bAutoplay = false;

	/** The asset that import_effect.py makes for an effect with parts. The calls on parts need it. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Kiln")
	TObjectPtr<UKilnPartsData> Parts = nullptr;

	/** Whether each part gets a collision shape as the game starts, in place of the mesh's own. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Kiln")
	EKilnCollision Collision = EKilnCollision::WithSupport;

	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Kiln")
	FName CollisionProfile = TEXT("BlockAll");

	/** Whether what loses its support falls in the shader. Otherwise it is hidden at once, for your own physics. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Kiln")
	bool bShowFalls = true;

	/** The game has taken the support of these parts, and they start to fall. */
	UPROPERTY(BlueprintAssignable, Category = "Kiln")
	FKilnPartsFell OnPartsFell;

	/** The playing timeline has passed an impact of the baked collapse. The hardest has a strength of 1, and the radius suits its dust. */
	UPROPERTY(BlueprintAssignable, Category = "Kiln")
	FKilnImpact OnImpact;

	/** Shows what Kiln's timeline shows at that second. The game's own hits and impacts go, and its damage shows if it was done by then. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void Seek(float Seconds);

	/** Runs the timeline, with its timed damage. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void Play();

	/** Stops the timeline, the lava and every swing. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void Pause();

	/** The second that the timeline shows. The parameters of hits and of the lava's pace take their times from it. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	float GetTimelineSeconds();

	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void SetGameValueNumber(const FString& Name, float Value);

	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void SetGameValueVector(const FString& Name, FVector Value);

	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void SetGameValueColor(const FString& Name, FLinearColor Value);

	/** Adds an impact at a point of the world, for the graph's Impacts nodes. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void AddImpact(FVector Point, float Strength = 1.0f);

	/** Sets a part's health, from 0 (destroyed) to 1. Timed damage is taken from that, and a seek does not undo it. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void SetHealth(const FString& Part, float Health);

	/** The health that the game and the timeline have left to a part. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	float GetHealth(const FString& Part);

	/** The part that stands or lies at a point of the world, or an empty string. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	FString PartAt(FVector Point);

	/**
	 * Hurts the parts around a point of the world, and gives those that it destroys. The part at the point and all within
	 * half the radius lose the full amount, and those beyond the radius nothing.
	 */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	TArray<FString> Damage(FVector Point, float Radius, float Amount);

	/** Forgets the game's damage, and each health that it has set. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void Repair();

	/** Where in the world a part's middle stands, or lies after the baked collapse. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	FTransform GetPartTransform(const FString& Part);

	/** Gives an actor a new component with a part's hulls, in that part's place. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	UKilnPartCollider* AddPartShape(const FString& Part, AActor* Actor);

	virtual void BeginPlay() override;
	virtual void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* Function) override;

private:
	struct FBakedImpact { FVector3f Place; float Strength, Radius; };

	/** Makes the dynamic materials, and gives whether there are any. Another BeginPlay may call before this one's. */
	bool Load();
	float GameSeconds() const;
	float GetNumber(FName Parameter) const;
	void SetNumber(FName Parameter, float Value);
	void SetVector(FName Parameter, FLinearColor Value);
	void SetTimeline(float Seconds, float Rate);
	/** The parameters that hold a Game Value. */
	TArray<FName> GameValueParameters(const FString& Name, bool bIsNumber);

	void LoadParts();
	/** These two complain if there is no such thing, and bring the parts up to the present. */
	bool HasParts();
	int32 EntryOf(const FString& Part);
	double CuedSeconds();
	double WorldScale() const;
	void AdvanceParts();
	UKilnPartCollider* NewCollider(int32 Entry, AActor* Actor) const;
	void PlaceCollider(int32 Entry);
	/** Brings the tables and the colliders up to date. The tick uploads what is left. */
	void ShowParts(bool bUploads);
	void TellOfParts();

	UPROPERTY(Transient)
	TObjectPtr<UStaticMeshComponent> Mesh;

	UPROPERTY(Transient)
	TArray<TObjectPtr<UMaterialInstanceDynamic>> Materials;

	UPROPERTY(Transient)
	TObjectPtr<UTexture2D> HealthTable;

	UPROPERTY(Transient)
	TObjectPtr<UTexture2D> FallTable;

	UPROPERTY(Transient)
	TArray<TObjectPtr<UKilnPartCollider>> Colliders;

	int32 NextImpact = 0;
	TSharedPtr<FKilnPartShapes> Shapes;
	TUniquePtr<FKilnPartStates> States;
	/** By the hash of a name. */
	TMultiMap<uint32, int32> PartEntries;
	TArray<FBakedImpact> BakedImpacts;
	TArray<int32> ColliderSpots;
	TArray<FColor> HealthTexels;
	TArray<FColor> FallTexels;
	bool bHaveTexelsChanged = false;
};
