// What a game can do to the effect's parts.

#include "KilnEffectComponent.h"

#include "Components/StaticMeshComponent.h"
#include "Engine/Texture2D.h"
#include "GameFramework/Actor.h"
#include "KilnPartCollider.h"
#include "KilnPartsData.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "TextureResource.h"

namespace KilnEffectParts
{
	constexpr double Latest = 0xffffff;
	constexpr int32 NotPlaced = -2;

	static UTexture2D* NewTable(int32 Width, int32 Height)
	{
		UTexture2D* Table = UTexture2D::CreateTransient(Width, Height, PF_B8G8R8A8);
		Table->SRGB = false;
		Table->Filter = TF_Nearest;
		return Table;
	}

	static void Upload(UTexture2D* Table, const TArray<FColor>& Texels)
	{
		auto& Bulk = Table->GetPlatformData()->Mips[0].BulkData;
		FMemory::Memcpy(Bulk.Lock(LOCK_READ_WRITE), Texels.GetData(), Texels.Num() * sizeof(FColor));
		Bulk.Unlock();
		Table->UpdateResource();
	}
}

void UKilnEffectComponent::TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* Function)
{
	Super::TickComponent(DeltaTime, TickType, Function);
	if (States)
	{
		AdvanceParts();
		ShowParts(true);
	}
}

void UKilnEffectComponent::SetHealth(const FString& Part, float Health)
{
	const int32 Entry = EntryOf(Part);
	if (Entry != INDEX_NONE)
	{
		States->SetHealth(Entry, Health);
		ShowParts(false);
	}
}

float UKilnEffectComponent::GetHealth(const FString& Part)
{
	const int32 Entry = EntryOf(Part);
	return Entry != INDEX_NONE ? static_cast<float>(States->Health(Entry)) : 0.0f;
}

FString UKilnEffectComponent::PartAt(FVector Point)
{
	if (!HasParts())
	{
		return FString();
	}
	const int32 Entry = Shapes->PartAt(Mesh->GetComponentTransform().InverseTransformPosition(Point), *States);
	return Entry != INDEX_NONE ? Parts->Names[Entry] : FString();
}

TArray<FString> UKilnEffectComponent::Damage(FVector Point, float Radius, float Amount)
{
	TArray<FString> Destroyed;
	if (!HasParts())
	{
		return Destroyed;
	}
	const FVector Place = Mesh->GetComponentTransform().InverseTransformPosition(Point);
	const TMap<int32, double> Losses = Shapes->Losses(Place, Radius / WorldScale(), Amount, *States);
	States->Hurt(Losses);
	for (const auto& Loss : Losses)
	{
		if (States->Health(Loss.Key) == 0.0)
		{
			Destroyed.Add(Parts->Names[Loss.Key]);
		}
	}
	ShowParts(true);
	return Destroyed;
}

void UKilnEffectComponent::Repair()
{
	if (HasParts())
	{
		States->Repair();
		ShowParts(true);
	}
}

FTransform UKilnEffectComponent::GetPartTransform(const FString& Part)
{
	const int32 Entry = EntryOf(Part);
	return Entry != INDEX_NONE ? Shapes->Pose(States->LastSpot(Entry)) * Mesh->GetComponentTransform() : FTransform();
}

UKilnPartCollider* UKilnEffectComponent::AddPartShape(const FString& Part, AActor* Actor)
{
	const int32 Entry = EntryOf(Part);
	if (Entry == INDEX_NONE || !Actor)
	{
		return nullptr;
	}
	UKilnPartCollider* Collider = NewCollider(Entry, Actor);
	Collider->SetWorldTransform(GetPartTransform(Part));
	Collider->RegisterComponent();
	return Collider;
}

void UKilnEffectComponent::LoadParts()
{
	Shapes = Parts->Shapes.Pin();
	if (!Shapes)
	{
		Shapes = MakeShared<FKilnPartShapes>(*Parts);
		Parts->Shapes = Shapes;
	}
	States = MakeUnique<FKilnPartStates>(*Parts);
	States->AdvanceQuietly(GetTimelineSeconds(), CuedSeconds());
	BakedImpacts = Parts->Decoded<FBakedImpact>(TEXT("impacts"));
	for (int32 Entry = 0; Entry < Parts->Names.Num(); ++Entry)
	{
		// A map of strings would ignore their case.
		PartEntries.Add(FCrc::StrCrc32(*Parts->Names[Entry]), Entry);
	}

	for (const int32 Level : Parts->Levels)
	{
		HealthTexels.Add(FColor(static_cast<uint8>(Level), 0, 0));
		FallTexels.Add(FColor(0, 0, 0));
	}
	bHaveTexelsChanged = true;
	HealthTable = KilnEffectParts::NewTable(Parts->Width, Parts->Levels.Num() / Parts->Width);
	FallTable = KilnEffectParts::NewTable(Parts->Width, Parts->Levels.Num() / Parts->Width);

	if (Collision == EKilnCollision::On || (Collision == EKilnCollision::WithSupport && States->HasSupport()))
	{
		// The mesh's own collision would stay whole.
		Mesh->SetCollisionEnabled(ECollisionEnabled::NoCollision);
		for (int32 Entry = 0; Entry < Parts->Names.Num(); ++Entry)
		{
			Colliders.Add(NewCollider(Entry, GetOwner()));
			ColliderSpots.Add(KilnEffectParts::NotPlaced);
			Colliders[Entry]->SetupAttachment(Mesh);
			PlaceCollider(Entry);
			Colliders[Entry]->RegisterComponent();
		}
	}
	ShowParts(true);
	for (UMaterialInstanceDynamic* Material : Materials)
	{
		Material->SetTextureParameterValue(TEXT("kiln_health"), HealthTable);
		Material->SetTextureParameterValue(TEXT("kiln_falls"), FallTable);
	}
}

bool UKilnEffectComponent::HasParts()
{
	if (!Load() || !States)
	{
		UE_LOG(LogTemp, Error, TEXT("Kiln: set Parts on the Kiln Effect of %s."), *GetOwner()->GetName());
		return false;
	}
	// A call can come before this frame's tick.
	AdvanceParts();
	return true;
}

int32 UKilnEffectComponent::EntryOf(const FString& Part)
{
	if (!HasParts())
	{
		return INDEX_NONE;
	}
	TArray<int32> Candidates;
	PartEntries.MultiFind(FCrc::StrCrc32(*Part), Candidates);
	for (const int32 Entry : Candidates)
	{
		if (Parts->Names[Entry].Equals(Part))
		{
			return Entry;
		}
	}
	UE_LOG(LogTemp, Error, TEXT("Kiln: there is no part \"%s\"."), *Part);
	return INDEX_NONE;
}

double UKilnEffectComponent::CuedSeconds()
{
	return GetNumber(TEXT("kiln_cued_offset")) + GetNumber(TEXT("kiln_cued")) * GetTimelineSeconds();
}

double UKilnEffectComponent::WorldScale() const
{
	return FMath::Pow(FMath::Abs(Mesh->GetComponentTransform().GetDeterminant()), 1.0 / 3.0);
}

void UKilnEffectComponent::AdvanceParts()
{
	States->Advance(GetTimelineSeconds(), CuedSeconds());
}

UKilnPartCollider* UKilnEffectComponent::NewCollider(int32 Entry, AActor* Actor) const
{
	UKilnPartCollider* Collider = NewObject<UKilnPartCollider>(Actor);
	Collider->SetHulls(Shapes->Hulls(Entry));
	Collider->SetCollisionProfileName(CollisionProfile);
	return Collider;
}

void UKilnEffectComponent::PlaceCollider(int32 Entry)
{
	const int32 Spot = States->Spot(Entry);
	if (Spot == ColliderSpots[Entry])
	{
		return;
	}
	ColliderSpots[Entry] = Spot;
	if (Spot != INDEX_NONE)
	{
		Colliders[Entry]->SetRelativeTransform(Shapes->Pose(Spot));
	}
	Colliders[Entry]->SetCollisionEnabled(Spot != INDEX_NONE ? ECollisionEnabled::QueryAndPhysics : ECollisionEnabled::NoCollision);
}

void UKilnEffectComponent::ShowParts(bool bUploads)
{
	for (const int32 Entry : States->Changed)
	{
		// The table holds 0, or else 1 more than the hundredths of the second.
		const double Second = States->FallStart(Entry);
		const int32 Start = Second >= 0.0 ? static_cast<int32>(FMath::Min(100.0 * Second + 1.0, KilnEffectParts::Latest)) : 0;
		const FColor Fall(static_cast<uint8>(Start >> 16), static_cast<uint8>(Start >> 8), static_cast<uint8>(Start));
		const FColor Health(static_cast<uint8>(Start > 0 && !bShowFalls ? 0 : States->Level(Entry)), 0, 0);
		bHaveTexelsChanged |= !(Health == HealthTexels[Entry] && Fall == FallTexels[Entry]);
		HealthTexels[Entry] = Health;
		FallTexels[Entry] = Fall;
		if (Entry < Colliders.Num())
		{
			PlaceCollider(Entry);
		}
	}
	States->Changed.Reset();
	if (bUploads && bHaveTexelsChanged)
	{
		KilnEffectParts::Upload(HealthTable, HealthTexels);
		KilnEffectParts::Upload(FallTable, FallTexels);
		bHaveTexelsChanged = false;
	}
	TellOfParts();
}

void UKilnEffectComponent::TellOfParts()
{
	TArray<FString> Fallen;
	for (const int32 Entry : States->Fallen)
	{
		Fallen.Add(Parts->Names[Entry]);
	}
	const TArray<FKilnPartStates::FImpact> Passed = States->Impacts;
	// A listener may make more calls.
	States->Fallen.Reset();
	States->Impacts.Reset();
	if (Fallen.Num() > 0)
	{
		OnPartsFell.Broadcast(Fallen);
	}
	for (const FKilnPartStates::FImpact& Impact : Passed)
	{
		const FBakedImpact& Own = BakedImpacts[Impact.Number];
		const FVector Point = Mesh->GetComponentTransform().TransformPosition(FVector(Own.Place));
		OnImpact.Broadcast(Point, Own.Strength, static_cast<float>(Own.Radius * WorldScale()), Parts->Names[Impact.Part]);
	}
}
