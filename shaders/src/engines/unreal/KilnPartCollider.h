#pragma once

#include "CoreMinimal.h"
#include "Components/PrimitiveComponent.h"
#include "KilnPartCollider.generated.h"

class UBodySetup;

/** One part's convex hulls. It draws nothing. */
UCLASS(ClassGroup = (Kiln))
class UKilnPartCollider : public UPrimitiveComponent
{
	GENERATED_BODY()

public:
	/** Call it before the component is registered. */
	void SetHulls(const TArray<TArray<FVector>>& Hulls);

	virtual UBodySetup* GetBodySetup() override { return Setup; }
	virtual FBoxSphereBounds CalcBounds(const FTransform& LocalToWorld) const override;

private:
	UPROPERTY(Transient)
	TObjectPtr<UBodySetup> Setup = nullptr;
};
