#pragma once

#include "CoreMinimal.h"
#include "Engine/Texture2D.h"
#include "KilnRuntime.h"
#include "UObject/StrongObjectPtr.h"

class UMaterialInstanceDynamic;
class UMeshComponent;

/**
 * A run-time, and the mesh that shows it.
 *
 * The material runs its clocks on from the last moment that it was told of, so most frames need no work here. A mesh
 * keeps the materials that all copies share until one of its parameters changes.
 */
class FKilnPlayback
{
public:
	/** Past this many seconds, a material's floats are too coarse to run the clocks on, and each frame sends them. */
	static constexpr double FineSeconds = 4096.0;

	FKilnRuntime Runtime;
	/** The materials on the model that it is attached to, which get every parameter too. Its coat keeps them alive. */
	TArray<UMaterialInstanceDynamic*> Worn;
	/** Its coat sets this, to hear how far the effect can move a vertex. */
	TFunction<void(double)> OnMargin;

	FKilnPlayback(UMeshComponent& InMesh, UKilnEffectData& InData);

	/** Advances the run-time to the world's time. */
	void CatchUp();
	void Seek(double Seconds);
	/** Tells the run-time where the mesh stands now, so that particles can stay where they were born. */
	void Follow();
	bool IsCoarse() const;
	bool NeedsFrames() const;

	/** A parameter's value, with a number in X. It is not set if the material has no such parameter. */
	TOptional<FVector> Get(FName Parameter) const;
	void Set(FName Parameter, FVector Value);
	void Set(FName Parameter, double Value) { Set(Parameter, FVector(Value, 0.0, 0.0)); }
	void SetTexture(FName Parameter, UTexture2D* Texture);
	/** Gives a material on a game's model all that has been set so far. */
	void Wear(UMaterialInstanceDynamic* Material);
	/** Sets the parameter of each layer that has one for this job. */
	void SetRole(FName Role, FVector Value);

	/** Each sends one side of the run-time's state to the mesh. */
	void ShowTime();
	void ShowLava();
	void ShowTexels();
	void ShowMargin();

	/** A component can only scale its mesh's bounds, so their shortest side decides the scale that adds this margin. */
	static float BoundsScaleFor(const UMeshComponent& Component, double Margin);

private:
	void ShowEvents(int32 List);
	/** The steps in a second, and the count of steps at a second of the timeline, which a game may set by name. */
	FVector LavaParameters() const;

	UMeshComponent& Mesh;
	UKilnEffectData& Data;
	double WorldSeconds;
	float FirstBoundsScale;
	FVector KnownLava;
	/** For each list, how many of the material's slots may hold an event. */
	TArray<int32> UsedSlots;
	TArray<TStrongObjectPtr<UTexture2D>> Textures;
	TMap<FName, UTexture2D*> SetTextures;
};
