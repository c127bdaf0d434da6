#pragma once

#include "CoreMinimal.h"

class FKilnPartStates;
class UKilnPartsData;

/**
 * Where the parts are and what shapes they have, in the mesh's space.
 * Part n stands in spot n. After a baked collapse it lies in spot n + Count.
 */
class FKilnPartShapes
{
public:
	explicit FKilnPartShapes(const UKilnPartsData& Data);

	int32 Count() const { return Roots.Num() - 1; }
	FTransform Pose(int32 Spot) const;
	/** The points of each convex hull, around the part's middle. */
	TArray<TArray<FVector>> Hulls(int32 Part) const;
	/** The part at a point, or INDEX_NONE. */
	int32 PartAt(const FVector& Point, const FKilnPartStates& States) const;
	/** What each part loses that damage reaches. */
	TMap<int32, double> Losses(const FVector& Point, double Radius, double Amount, const FKilnPartStates& States) const;

private:
	struct FPose { FVector3f Place; float X, Y, Z, W; };
	struct FCorners { FVector3f Min, Max; };
	/** The node after its branch, and the range of its items. */
	struct FLinks { int32 Next, First, End; };

	TArray<int32> SpotsNear(const FVector& Point, double Reach, const FKilnPartStates& States) const;
	/** To the surface of the part in a spot, and below 0 inside. It looks no further than Reach, and stops once it is near Enough. */
	double Distance(int32 Spot, const FVector& Point, double Reach, double Enough) const;
	double Gap(int32 Node, const FVector& Point) const;

	TArray<FPose> Poses;
	/** Trees of boxes: one over each part's triangles around its middle, and last one over the spots. */
	TArray<int32> Roots;
	TArray<FCorners> Boxes;
	TArray<FLinks> Links;
	TArray<int32> Spots;
	TArray<int32> Triangles;
	TArray<FVector3f> Points;
	TArray<int32> FirstHulls;
	TArray<int32> FirstHullPoints;
	TArray<FVector3f> HullPoints;
};
