// Copy the .h and .cpp files of this folder into a game module once. They serve every effect that Kiln exports.

#pragma once

#include "CoreMinimal.h"
#include "Components/ActorComponent.h"
#include "Components/SceneComponent.h"
#include "KilnCoat.h"
#include "KilnHost.h"
#include "KilnPlayback.h"
#include "KilnEffectComponent.generated.h"

class UKilnPartCollider;
class UKilnPartsData;
class UMeshComponent;

UENUM(BlueprintType)
enum class EKilnCollision : uint8
{
	WithSupport,
	On,
	Off
};

UENUM(BlueprintType)
enum class EKilnPlacing : uint8
{
	Automatic,
	AttachToParent,
	StandAlone
};

DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FKilnPartsFell, const TArray<FString>&, Parts);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_FourParams(FKilnImpact, FVector, Point, float, Strength, float, Radius, const FString&, Part);

/** Plays the effect on its actor's first mesh that has one. It ticks only while the material cannot play by itself. */
UCLASS(ClassGroup = (Kiln), meta = (BlueprintSpawnableComponent))
class UKilnEffectComponent : public UActorComponent
{
	GENERATED_BODY()

public:
	UKilnEffectComponent();

	/** Whether Play is called as the game starts. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Kiln")
	bool bAutoplay = false;

	/** Whether it attaches to its mesh's parent as the game starts. Automatic does so under a mesh, if it was exported with Attach by Placing. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Kiln")
	EKilnPlacing Placing = EKilnPlacing::Automatic;

	/** For a bone that the effect follows, the name that it has in the game's model. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Kiln")
	TMap<FString, FString> BoneNames;

	/** Whether its own rig shows the clip of Kiln's timeline, for as long as the mesh has no other animation. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Kiln")
	bool bFollowsTimeline = true;

	/** The Game Values that this copy starts with. Sequencer animates their material parameters, "Game Value: NAME". */
	UPROPERTY(EditAnywhere, Category = "Kiln", meta = (GetKeyOptions = "GetGameValueNames"))
	TMap<FString, float> GameNumbers;

	UPROPERTY(EditAnywhere, Category = "Kiln", meta = (GetKeyOptions = "GetGameValueNames"))
	TMap<FString, FVector> GameVectors;

	UPROPERTY(EditAnywhere, Category = "Kiln", meta = (GetKeyOptions = "GetGameValueNames"))
	TMap<FString, FLinearColor> GameColors;

	/** How fast the lava advances. */
	UPROPERTY(EditAnywhere, Interp, BlueprintSetter = SetLavaRate, Category = "Kiln")
	float LavaRate = 1.0f;

	/** Whether the hits on Kiln's timeline are played. */
	UPROPERTY(EditAnywhere, BlueprintSetter = SetPlayExportedHits, Category = "Kiln")
	bool bPlayExportedHits = true;

	/** Whether the wind's phase follows from where this copy stands in its first frame. */
	UPROPERTY(EditAnywhere, BlueprintSetter = SetOutOfStep, Category = "Kiln")
	bool bOutOfStep = true;

	/** The names of the effect's parts. The component takes them from its mesh as the game starts. */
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

	/** Plays the effect on every mesh under one of the game's components, in place of its own mesh. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void Attach(USceneComponent* Model);

	/** Gives the game's model its own look back. The effect's mesh returns to where it was, and shows again unless that is under the model. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void Detach();

	/** Shows what Kiln's timeline shows at that second. The game's own hits and impacts go, and its damage shows if it was done by then. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void Seek(double Seconds);

	/** Runs the timeline, with its timed damage. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void Play();

	/** Stops the timeline, the lava and every swing. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void Pause();

	/** Does what a frame of that length does, paused or not. It is for a game with its own clock. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void Advance(double Seconds);

	/** The second that the timeline shows. The parameters of hits and of the lava's pace take their times from it. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	double GetTimelineSeconds();

	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void SetGameValueNumber(const FString& Name, float Value);

	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void SetGameValueVector(const FString& Name, FVector Value);

	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void SetGameValueColor(const FString& Name, FLinearColor Value);

	/** These three set a Game Value for each copy in this world that has a component, and for those to come. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void SetGameValueNumberForAll(const FString& Name, float Value);

	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void SetGameValueVectorForAll(const FString& Name, FVector Value);

	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void SetGameValueColorForAll(const FString& Name, FLinearColor Value);

	UFUNCTION(BlueprintCallable, Category = "Kiln")
	TArray<FString> GetGameValueNames() const;

	/** Adds an event to the list of that name, now, at a point of the world. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void Emit(const FString& Name, FVector Point, FVector Direction = FVector(0.0, 0.0, 1.0), float Strength = 1.0f);

	/** Adds an impact at a point of the world, for the graph's Impacts nodes. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void AddImpact(FVector Point, float Strength = 1.0f);

	/** Hits the branch whose surface is nearest to a point of the world, and gives its number, or -1. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	int32 Hit(FVector Point, FVector Direction, float Strength = 1.0f);

	/** Sets which way the wind blows in the mesh's space, times its strength: 0.5 is a breeze. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void SetWind(FVector Push);

	UFUNCTION(BlueprintSetter)
	void SetPlayExportedHits(bool bPlays);

	UFUNCTION(BlueprintSetter)
	void SetOutOfStep(bool bIsOut);

	/** Sets the displacement, from 0 (flat) to 1 (smooth). */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void SetBlend(float Blend);

	UFUNCTION(BlueprintSetter)
	void SetLavaRate(float Rate);

	/** The steps that the lava has taken. It is all that a late joiner needs. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	double GetLavaSteps();

	UFUNCTION(BlueprintCallable, Category = "Kiln")
	void SetLavaSteps(double Steps);

	/** How solid the ground is under a point of the world, from 0 to 255. Inert ground and the outside give 0. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	int32 GroundValue(FVector Point);

	/** The height in the world of a level mesh that the effect moves, such as a sea, at a point of the world. */
	UFUNCTION(BlueprintCallable, Category = "Kiln")
	double SurfaceHeight(FVector Point);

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
	virtual void EndPlay(const EEndPlayReason::Type Reason) override;
	virtual void TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* Function) override;

private:
	/** Brings the run-time up to the present, and gives whether there is one. Another BeginPlay may call before this one's. */
	bool Update();
	bool Load();
	UMeshComponent* FindMesh() const;
	void ApplySettings();
	/** Sends the mesh all that the run-time has changed. */
	void Show();
	void Refresh();
	void SetGameValue(const FString& Name, int32 Width, FVector Value, bool bForAll);
	void SetRole(FName Role, FVector Value);
	void FollowTransform(USceneComponent* Moved, EUpdateTransformFlags Flags, ETeleportType Teleport);
	FVector LocalPoint(FVector Point) const;

	void FollowPlacing();
	/** Poses its own rig, and tells the particles of the skin that they are born on. */
	void FollowSkin();
	/** Poses its own rig by the timeline's clip. Gives false if the game animates the rig instead. */
	bool ShowClip();
	/** The model that it is attached to, or else its own rig, or null. */
	FKilnHost* Skin();

	void AddColliders();
	/** These two complain if there is no such thing, and bring the run-time up to the present. */
	bool HasParts();
	int32 EntryOf(const FString& Part);
	TArray<FString> NamesOf(const TArray<int32>& Entries) const;
	/** Part n stands in spot n. After a baked collapse it lies in that spot plus the count of parts. */
	FTransform Pose(int32 Spot) const;
	double WorldScale() const;
	UKilnPartCollider* NewCollider(int32 Entry, AActor* Actor) const;
	void PlaceCollider(int32 Entry);
	/** Brings the colliders up to date, and sends the events. */
	void FlushPartEvents();

	UPROPERTY(Transient)
	TObjectPtr<UMeshComponent> Mesh = nullptr;

	UPROPERTY(Transient)
	TObjectPtr<UKilnEffectData> Data = nullptr;

	UPROPERTY(Transient)
	TArray<TObjectPtr<UKilnPartCollider>> Colliders;

	TUniquePtr<FKilnPlayback> Playback;
	TUniquePtr<FKilnHost> Host;
	TUniquePtr<FKilnCoat> Coat;
	/** Undoes what attaching has done to its own mesh. It is set while the effect is attached. */
	TFunction<void()> GoBack;
	double FirstWorldSeconds = 0.0;
	/** Where it stood in its first frame. Once it has moved, the wind keeps that phase or it would race. */
	FVector Home = FVector::ZeroVector;
};
