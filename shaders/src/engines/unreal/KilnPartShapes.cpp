#include "KilnPartShapes.h"

#include "KilnPartStates.h"
#include "KilnPartsData.h"

namespace KilnPartShapes
{
	// A point is at a part if it is inside, or within this share of the part's size from its surface.
	constexpr double Near = 0.1;
	// Where two parts touch, the one that a point is inside is nearer by this factor.
	constexpr double Inside = 0.99;
	constexpr double Endless = 1e30;

	static double Edge(const FVector& From, const FVector& To)
	{
		return FMath::ClosestPointOnSegment(FVector::ZeroVector, From, To).Size();
	}
}

FKilnPartShapes::FKilnPartShapes(const UKilnPartsData& Data)
	: Poses(Data.Decoded<FPose>(TEXT("poses")))
	, Roots(Data.Decoded<int32>(TEXT("roots")))
	, Boxes(Data.Decoded<FCorners>(TEXT("boxes")))
	, Links(Data.Decoded<FLinks>(TEXT("links")))
	, Spots(Data.Decoded<int32>(TEXT("spots")))
	, Triangles(Data.Decoded<int32>(TEXT("triangles")))
	, Points(Data.Decoded<FVector3f>(TEXT("points")))
	, FirstHulls(Data.Decoded<int32>(TEXT("first_hulls")))
	, FirstHullPoints(Data.Decoded<int32>(TEXT("first_hull_points")))
	, HullPoints(Data.Decoded<FVector3f>(TEXT("hull_points")))
{
}

FTransform FKilnPartShapes::Pose(int32 Spot) const
{
	const FPose& Own = Poses[Spot];
	return FTransform(FQuat(Own.X, Own.Y, Own.Z, Own.W), FVector(Own.Place));
}

TArray<TArray<FVector>> FKilnPartShapes::Hulls(int32 Part) const
{
	TArray<TArray<FVector>> Found;
	for (int32 Hull = FirstHulls[Part]; Hull < FirstHulls[Part + 1]; ++Hull)
	{
		TArray<FVector> Corners;
		for (int32 At = FirstHullPoints[Hull]; At < FirstHullPoints[Hull + 1]; ++At)
		{
			Corners.Add(FVector(HullPoints[At]));
		}
		Found.Add(Corners);
	}
	return Found;
}

int32 FKilnPartShapes::PartAt(const FVector& Point, const FKilnPartStates& States) const
{
	int32 Found = INDEX_NONE;
	double Nearest = KilnPartShapes::Endless;
	for (const int32 Spot : SpotsNear(Point, 0.0, States))
	{
		const FCorners& Box = Boxes[Roots[Spot % Count()]];
		const double Away = Distance(Spot, Point, KilnPartShapes::Endless, 0.0);
		const double Score = FMath::Max(Away, -KilnPartShapes::Inside * Away);
		if (Away <= KilnPartShapes::Near * (FVector(Box.Max) - FVector(Box.Min)).Size() && Score < Nearest)
		{
			Nearest = Score;
			Found = Spot % Count();
		}
	}
	return Found;
}

TMap<int32, double> FKilnPartShapes::Losses(const FVector& Point, double Radius, double Amount, const FKilnPartStates& States) const
{
	TMap<int32, double> Found;
	for (const int32 Spot : SpotsNear(Point, Radius, States))
	{
		const double Away = FMath::Abs(Distance(Spot, Point, Radius, Radius / 2.0));
		if (Away < Radius)
		{
			Found.Add(Spot % Count(), Amount * FMath::Min(2.0 - 2.0 * Away / Radius, 1.0));
		}
	}
	const int32 Struck = PartAt(Point, States);
	if (Struck != INDEX_NONE)
	{
		Found.Add(Struck, Amount);
	}
	return Found;
}

TArray<int32> FKilnPartShapes::SpotsNear(const FVector& Point, double Reach, const FKilnPartStates& States) const
{
	TArray<int32> Found;
	int32 Node = Roots[Count()];
	while (Node < Links[Roots[Count()]].Next)
	{
		if (Gap(Node, Point) > Reach)
		{
			Node = Links[Node].Next;
			continue;
		}
		for (int32 Item = Links[Node].First; Item < Links[Node].End; ++Item)
		{
			const int32 Spot = Spots[Item];
			const int32 Part = Spot % Count();
			if (States.Spot(Part) == Spot && Gap(Roots[Part], Pose(Spot).InverseTransformPosition(Point)) <= Reach)
			{
				Found.Add(Spot);
			}
		}
		++Node;
	}
	return Found;
}

double FKilnPartShapes::Distance(int32 Spot, const FVector& Point, double Reach, double Enough) const
{
	using KilnPartShapes::Edge;
	const FVector Local = Pose(Spot).InverseTransformPosition(Point);
	const int32 Root = Roots[Spot % Count()];
	double Nearest = Reach;
	double Side = 1.0;
	int32 Node = Root;
	while (Node < Links[Root].Next && Nearest > Enough)
	{
		if (Gap(Node, Local) >= Nearest)
		{
			Node = Links[Node].Next;
			continue;
		}
		for (int32 At = 3 * Links[Node].First; At < 3 * Links[Node].End; At += 3)
		{
			const FVector A = FVector(Points[Triangles[At]]) - Local;
			const FVector B = FVector(Points[Triangles[At + 1]]) - Local;
			const FVector C = FVector(Points[Triangles[At + 2]]) - Local;
			const FVector Normal = (B - A).Cross(C - A).GetSafeNormal();
			const double Depth = A.Dot(Normal);
			const bool bIsOver = A.Cross(B).Dot(Normal) > 0.0 && B.Cross(C).Dot(Normal) >= 0.0 && C.Cross(A).Dot(Normal) >= 0.0;
			const double Away = bIsOver ? FMath::Abs(Depth) : FMath::Min(Edge(A, B), FMath::Min(Edge(B, C), Edge(C, A)));
			if (Away < Nearest)
			{
				Nearest = Away;
				// Beside a sharp edge, a point can be behind a triangle and still outside.
				Side = Depth > 0.99 * Away ? -1.0 : 1.0;
			}
		}
		++Node;
	}
	return Side * Nearest;
}

double FKilnPartShapes::Gap(int32 Node, const FVector& Point) const
{
	return (Point.ComponentMax(FVector(Boxes[Node].Min)).ComponentMin(FVector(Boxes[Node].Max)) - Point).Size();
}
