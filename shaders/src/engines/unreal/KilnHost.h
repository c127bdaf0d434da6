#pragma once

#include "CoreMinimal.h"
#include "Engine/Texture2D.h"
#include "UObject/StrongObjectPtr.h"

class UMeshComponent;
class USceneComponent;
class USkeletalMeshComponent;

/** A model as an effect sees it: its meshes at rest, some of its triangles, and its last poses. kiln_host_place in the material reads the last two. */
class FKilnHost
{
public:
	struct FPiece
	{
		TWeakObjectPtr<UMeshComponent> Mesh;
		/** From its own space to the model's, at rest. */
		FTransform Rest;
		int32 FirstSlot = 0;
		bool bShows = true;
	};

	TArray<FPiece> Pieces;
	FBox Box = FBox(ForceInit);

	/** A game's model, without the meshes of effects. */
	explicit FKilnHost(USceneComponent& Model);
	/** An effect's own rig, whose slots are these bones. */
	FKilnHost(UMeshComponent& Rig, const TArray<FString>& Bones);

	/** Gives a slot that holds the frame of the bone with the shortest name that has this text in it, or else the model's middle. */
	int32 AddBone(const FString& Wanted);
	/** Puts the present pose into a row of Poses(), which is null until then. */
	void Record(int32 Row);
	UTexture2D* Poses() const { return PoseTexture.Get(); }
	/** A column has four texels for each corner of a triangle, and the triangles are picked evenly by area. */
	UTexture2D* Triangles();
	UTexture2D* NoTriangles();
	/** Where a point on the posed skin lies in the saved pose. */
	FVector Unposed(FVector Point) const;

private:
	/** A bone of a mesh, or INDEX_NONE for the component itself, and its inverse bind transform. */
	struct FSlot
	{
		TWeakObjectPtr<USceneComponent> Component;
		int32 Bone;
		FTransform InverseBind;
	};

	struct FCorner
	{
		FVector Point;
		FVector Normal;
		FVector2f Uv;
		float Slots[4];
		float Weights[4];
	};

	/** Hidden meshes, such as a sheathed weapon, neither size an effect nor bear particles, unless all are hidden. */
	bool Counts(const FPiece& Piece) const { return Piece.bShows || !bHasShownPiece; }
	void AddSlot(const FPiece& Piece, int32 Bone);
	void ReadCorners(const FPiece& Piece, TArray<FCorner>& Corners) const;
	/** From a slot's own space to the model's, as it stands now. */
	FTransform Present(USceneComponent* Component, int32 Bone) const;

	TWeakObjectPtr<USceneComponent> Root;
	bool bHasShownPiece = false;
	TArray<FSlot> Slots;
	TArray<float> PoseNumbers;
	TStrongObjectPtr<UTexture2D> PoseTexture;
	TStrongObjectPtr<UTexture2D> TriangleTexture;
};
