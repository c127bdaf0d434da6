#pragma once

#include "CoreMinimal.h"
#include "KilnHost.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "UObject/StrongObjectPtr.h"

class FKilnPlayback;
class UKilnEffectData;

/**
 * One copy's layers on a game's model, for as long as this lives.
 *
 * Unreal cannot join materials as a game runs. So the first effect that moves or cuts takes the place of materials that
 * have the glTF importer's parameters, and all else is drawn over the model.
 */
class FKilnCoat
{
public:
	FKilnCoat(const FKilnHost& Host, UKilnEffectData& InData, FKilnPlayback& InPlayback);
	~FKilnCoat();

	/** Marks a component that draws a second overlay. */
	static FName FollowerTag() { return TEXT("KilnOverlay"); }

private:
	void GrowBounds(double Margin);
	bool Redraw(const FKilnHost::FPiece& Piece);
	void Overlay(const FKilnHost::FPiece& Piece, UMaterialInterface* Parent);
	UMaterialInstanceDynamic* NewMaterial(UMaterialInterface* Parent, const FKilnHost::FPiece& Piece);

	UKilnEffectData& Data;
	FKilnPlayback& Playback;
	TArray<TStrongObjectPtr<UMaterialInterface>> Kept;
	TArray<TFunction<void()>> UndoSteps;
	/** Those whose vertices it moves, or around which it draws a hull. */
	TArray<FKilnHost::FPiece> Grown;
};
