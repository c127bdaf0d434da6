// Copy this file and KilnEffectComponent.cpp into a game module once. They serve every effect that Kiln exports.

#pragma once

#include "CoreMinimal.h"
#include "Components/ActorComponent.h"
#include "KilnEffectComponent.generated.h"

class UMaterialInstanceDynamic;
class UStaticMeshComponent;

/** Plays the effect on its actor's first static mesh that has one. It only sets material parameters, and never ticks. */
UCLASS(ClassGroup = (Kiln), meta = (BlueprintSpawnableComponent))
class UKilnEffectComponent : public UActorComponent
{
	GENERATED_BODY()

public:
	/** Whether Play is called as the game starts. */
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Kiln")
	bool bAutoplay = false;

	/** Shows what Kiln's timeline shows at that second. The game's own hits and impacts go. */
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

	virtual void BeginPlay() override;

private:
	/** Makes the dynamic materials, and gives whether there are any. Another BeginPlay may call before this one's. */
	bool Load();
	float GameSeconds() const;
	float GetNumber(FName Parameter) const;
	void SetNumber(FName Parameter, float Value);
	void SetVector(FName Parameter, FLinearColor Value);
	void SetTimeline(float Seconds, float Rate);
	/** The parameters that hold a Game Value. */
	TArray<FName> GameValueParameters(const FString& Name, bool bIsNumber);

	UPROPERTY(Transient)
	TObjectPtr<UStaticMeshComponent> Mesh;

	UPROPERTY(Transient)
	TArray<TObjectPtr<UMaterialInstanceDynamic>> Materials;

	int32 NextImpact = 0;
};
