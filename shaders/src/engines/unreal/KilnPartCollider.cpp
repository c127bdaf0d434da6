#include "KilnPartCollider.h"

#include "PhysicsEngine/BodySetup.h"

void UKilnPartCollider::SetHulls(const TArray<TArray<FVector>>& Hulls)
{
	Setup = NewObject<UBodySetup>(this);
	Setup->BodySetupGuid = FGuid::NewGuid();
	Setup->CollisionTraceFlag = CTF_UseSimpleAsComplex;
	for (const TArray<FVector>& Points : Hulls)
	{
		FKConvexElem Hull;
		Hull.VertexData = Points;
		Hull.UpdateElemBox();
		Setup->AggGeom.ConvexElems.Add(Hull);
	}
	// A packaged game builds the shapes only with this set.
	Setup->bHasCookedCollisionData = true;
	Setup->CreatePhysicsMeshes();
}

FBoxSphereBounds UKilnPartCollider::CalcBounds(const FTransform& LocalToWorld) const
{
	return Setup ? FBoxSphereBounds(Setup->AggGeom.CalcAABB(LocalToWorld)) : Super::CalcBounds(LocalToWorld);
}
