#pragma once

#include "CoreMinimal.h"
#include "Engine/AssetUserData.h"
#include "KilnEffectData.generated.h"

class UAnimSequence;
class UKilnPartsData;
class UMaterialInterface;
class UMeshComponent;
class UWorld;

/** Several parameters can have one Game Value's name. */
USTRUCT(BlueprintType)
struct FKilnGameValue
{
	GENERATED_BODY()

	UPROPERTY(EditAnywhere, Category = "Kiln")
	FString Name;

	UPROPERTY(EditAnywhere, Category = "Kiln")
	FName Parameter;

	/** 1 for a number, and 3 for a vector or a colour. */
	UPROPERTY(EditAnywhere, Category = "Kiln")
	int32 Width = 1;
};

/** A texture that is filled from the run-time's texels. */
USTRUCT(BlueprintType)
struct FKilnWrittenTexture
{
	GENERATED_BODY()

	UPROPERTY(EditAnywhere, Category = "Kiln")
	FName Name;

	UPROPERTY(EditAnywhere, Category = "Kiln")
	int32 Width = 1;

	UPROPERTY(EditAnywhere, Category = "Kiln")
	int32 Height = 1;

	UPROPERTY(EditAnywhere, Category = "Kiln")
	int32 FirstTexel = 0;
};

/** What all copies of an effect share. A packaged game has no effect.json, so import_effect.py puts this on the mesh. */
UCLASS(BlueprintType)
class UKilnEffectData : public UAssetUserData
{
	GENERATED_BODY()

public:
	/** The run-time knows clocks, event lists and watched parameters by their places in these three. */
	UPROPERTY(EditAnywhere, Category = "Kiln")
	TArray<FString> Clocks;

	UPROPERTY(EditAnywhere, Category = "Kiln")
	TArray<FString> EventLists;

	UPROPERTY(EditAnywhere, Category = "Kiln")
	TArray<FName> Watched;

	/** All that Emit takes. It starts with the event lists. */
	UPROPERTY(EditAnywhere, Category = "Kiln")
	TArray<FString> Events;

	/** It has particles that stay in the world as it moves. */
	UPROPERTY(EditAnywhere, Category = "Kiln")
	bool bTrails = false;

	/** For each parameter, its job. Two layers have two parameters for one job. */
	UPROPERTY(EditAnywhere, Category = "Kiln")
	TMap<FName, FName> Roles;

	UPROPERTY(EditAnywhere, Category = "Kiln")
	TArray<FKilnGameValue> GameValues;

	UPROPERTY(EditAnywhere, Category = "Kiln")
	TArray<FKilnWrittenTexture> WrittenTextures;

	UPROPERTY(EditAnywhere, Category = "Kiln")
	TObjectPtr<UKilnPartsData> Parts = nullptr;

	/** What the mesh's bounds have been extended by. */
	UPROPERTY(EditAnywhere, Category = "Kiln")
	float Margin = 0.0f;

	/** Why it cannot be attached to a game's model, or nothing. */
	UPROPERTY(EditAnywhere, Category = "Kiln")
	FString Refusal;

	UPROPERTY(EditAnywhere, Category = "Kiln")
	bool bAttachesByPlacing = false;

	UPROPERTY(EditAnywhere, Category = "Kiln")
	bool bHasParticles = false;

	/** It reads the poses of a skin. */
	UPROPERTY(EditAnywhere, Category = "Kiln")
	bool bFollowsSkin = false;

	/** For each parameter that holds a bone's slot, the name of that bone. */
	UPROPERTY(EditAnywhere, Category = "Kiln")
	TMap<FName, FString> FollowedBones;

	/** The bones of its own rig, in the order that the material knows them by. */
	UPROPERTY(EditAnywhere, Category = "Kiln")
	TArray<FString> RigBones;

	/** The clip that Kiln's timeline plays. */
	UPROPERTY(EditAnywhere, Category = "Kiln")
	TObjectPtr<UAnimSequence> Clip = nullptr;

	/** It takes the place of a game's material, where the effect moves or cuts. */
	UPROPERTY(EditAnywhere, Category = "Kiln")
	TObjectPtr<UMaterialInterface> Redrawing = nullptr;

	/** It is drawn over a game's material. */
	UPROPERTY(EditAnywhere, Category = "Kiln")
	TObjectPtr<UMaterialInterface> Overlay = nullptr;

	/** It draws an outline around a game's mesh. */
	UPROPERTY(EditAnywhere, Category = "Kiln")
	TObjectPtr<UMaterialInterface> Hull = nullptr;

	/** Each is gzipped, in base64. */
	UPROPERTY(EditAnywhere, Category = "Kiln", AdvancedDisplay)
	TMap<FString, FString> Tables;

	/** The parameters that a game has set for every copy. This object outlasts a play in the editor, so they go by world. */
	TMap<TWeakObjectPtr<UWorld>, TMap<FName, FVector>> ValuesOfAllCopies;

	/** The effect's data on a component's static or skeletal mesh, if it has any. */
	static UKilnEffectData* Of(UMeshComponent* Mesh);

	/** Each table is unpacked once. One that the export lacks is empty. */
	TArrayView<const double> Numbers(const FString& Table);
	TArrayView<const int32> Integers(const FString& Table);
	TArrayView<const FVector> Vectors(const FString& Table);

	/** A part's place among the names, or INDEX_NONE. */
	int32 EntryOf(const FString& Part);

private:
	template <class FStored, class FItem>
	TArrayView<const FItem> Unpacked(const FString& Table, TMap<FString, TArray<FItem>>& Known) const;

	TMap<FString, TArray<double>> KnownNumbers;
	TMap<FString, TArray<int32>> KnownIntegers;
	TMap<FString, TArray<FVector>> KnownVectors;
	/** By the hash of a name, as a map of strings would ignore their case. */
	TMultiMap<uint32, int32> PartEntries;
};
