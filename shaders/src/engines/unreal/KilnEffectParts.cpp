// What a game can do to the effect's parts.

#include "KilnEffectComponent.h"

#include "Components/MeshComponent.h"
#include "GameFramework/Actor.h"
#include "KilnPartCollider.h"
#include "KilnPartsData.h"

void UKilnEffectComponent::SetHealth(const FString& Part, float Health)
{
	const int32 Entry = EntryOf(Part);
	if (Entry != INDEX_NONE)
	{
		Playback->Runtime.set_part_health(Entry, Health);
		// A game may set thousands in a frame, so the tick sends the texture once, after them.
		SetComponentTickEnabled(true);
		FlushPartEvents();
	}
}

float UKilnEffectComponent::GetHealth(const FString& Part)
{
	const int32 Entry = EntryOf(Part);
	return Entry != INDEX_NONE ? static_cast<float>(Playback->Runtime.part_health(Entry)) : 0.0f;
}

FString UKilnEffectComponent::PartAt(FVector Point)
{
	const int32 Entry = HasParts() ? Playback->Runtime.part_at(LocalPoint(Point)) : INDEX_NONE;
	return Entry != INDEX_NONE ? Data->Parts->Names[Entry] : FString();
}

TArray<FString> UKilnEffectComponent::Damage(FVector Point, float Radius, float Amount)
{
	if (!HasParts())
	{
		return {};
	}
	Playback->Follow();
	Playback->Runtime.damage_parts(LocalPoint(Point), Radius / WorldScale(), Amount);
	const TArray<FString> Destroyed = NamesOf(Playback->Runtime.destroyed_parts);
	Show();
	return Destroyed;
}

void UKilnEffectComponent::Repair()
{
	if (HasParts())
	{
		Playback->Runtime.repair_parts();
		Show();
	}
}

FTransform UKilnEffectComponent::GetPartTransform(const FString& Part)
{
	const int32 Entry = EntryOf(Part);
	return Entry != INDEX_NONE ? Pose(Playback->Runtime.last_spot(Entry)) * Mesh->GetComponentTransform() : FTransform();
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

void UKilnEffectComponent::AddColliders()
{
	const bool bHasSupport = Playback->Runtime.grounded.Num() > 0;
	if (!Data->Parts || Collision == EKilnCollision::Off || (Collision == EKilnCollision::WithSupport && !bHasSupport))
	{
		return;
	}
	// The mesh's own collision would stay whole.
	Mesh->SetCollisionEnabled(ECollisionEnabled::NoCollision);
	for (int32 Entry = 0; Entry < Data->Parts->Names.Num(); ++Entry)
	{
		Colliders.Add(NewCollider(Entry, GetOwner()));
		Colliders[Entry]->SetupAttachment(Mesh);
		PlaceCollider(Entry);
		Colliders[Entry]->RegisterComponent();
	}
}

bool UKilnEffectComponent::HasParts()
{
	if (!Update())
	{
		return false;
	}
	if (!Data->Parts)
	{
		UE_LOG(LogTemp, Error, TEXT("Kiln: the effect of %s has no parts. Give it a Visibility Mask in Kiln."), *GetOwner()->GetName());
	}
	return Data->Parts != nullptr;
}

int32 UKilnEffectComponent::EntryOf(const FString& Part)
{
	if (!HasParts())
	{
		return INDEX_NONE;
	}
	const int32 Entry = Data->EntryOf(Part);
	if (Entry == INDEX_NONE)
	{
		UE_LOG(LogTemp, Error, TEXT("Kiln: there is no part \"%s\"."), *Part);
	}
	return Entry;
}

TArray<FString> UKilnEffectComponent::NamesOf(const TArray<int32>& Entries) const
{
	TArray<FString> Names;
	for (const int32 Entry : Entries)
	{
		Names.Add(Data->Parts->Names[Entry]);
	}
	return Names;
}

FTransform UKilnEffectComponent::Pose(int32 Spot) const
{
	const FKilnRuntime& Runtime = Playback->Runtime;
	const FVector Axis = Runtime.spot_axes[Spot];
	return FTransform(FQuat(Axis.X, Axis.Y, Axis.Z, Runtime.spot_scalars[Spot]), Runtime.spot_places[Spot]);
}

double UKilnEffectComponent::WorldScale() const
{
	return FMath::Pow(FMath::Abs(Mesh->GetComponentTransform().GetDeterminant()), 1.0 / 3.0);
}

UKilnPartCollider* UKilnEffectComponent::NewCollider(int32 Entry, AActor* Actor) const
{
	const TArrayView<const int32> FirstHulls = Data->Integers(TEXT("first_hulls"));
	const TArrayView<const int32> FirstPoints = Data->Integers(TEXT("first_hull_points"));
	const TArrayView<const FVector> Points = Data->Vectors(TEXT("hull_points"));
	TArray<TArray<FVector>> Hulls;
	for (int32 Hull = FirstHulls[Entry]; Hull < FirstHulls[Entry + 1]; ++Hull)
	{
		Hulls.Emplace(Points.GetData() + FirstPoints[Hull], FirstPoints[Hull + 1] - FirstPoints[Hull]);
	}
	UKilnPartCollider* Collider = NewObject<UKilnPartCollider>(Actor);
	Collider->SetHulls(Hulls);
	Collider->SetCollisionProfileName(CollisionProfile);
	return Collider;
}

void UKilnEffectComponent::PlaceCollider(int32 Entry)
{
	const int32 Spot = Playback->Runtime.part_spot(Entry);
	if (Spot != INDEX_NONE)
	{
		Colliders[Entry]->SetRelativeTransform(Pose(Spot));
	}
	Colliders[Entry]->SetCollisionEnabled(Spot != INDEX_NONE ? ECollisionEnabled::QueryAndPhysics : ECollisionEnabled::NoCollision);
}

void UKilnEffectComponent::FlushPartEvents()
{
	// The lists are taken first, as an overlap or a listener may make more calls.
	const TArray<int32> Moved = MoveTemp(Playback->Runtime.moved_parts);
	const TArray<int32> Fallen = MoveTemp(Playback->Runtime.fallen_parts);
	const TArray<int32> Landings = MoveTemp(Playback->Runtime.landings);
	for (int32 Index = 0; Colliders.Num() > 0 && Index < Moved.Num(); ++Index)
	{
		PlaceCollider(Moved[Index]);
	}
	if (Fallen.Num() > 0)
	{
		OnPartsFell.Broadcast(NamesOf(Fallen));
	}
	for (int32 Index = 0; Index < Landings.Num(); Index += 2)
	{
		const int32 Landing = Landings[Index];
		const FVector Point = Mesh->GetComponentTransform().TransformPosition(Data->Vectors(TEXT("landing_places"))[Landing]);
		const TArrayView<const double> Sizes = Data->Numbers(TEXT("landing_sizes"));
		const float Radius = static_cast<float>(Sizes[2 * Landing + 1] * WorldScale());
		OnImpact.Broadcast(Point, static_cast<float>(Sizes[2 * Landing]), Radius, Data->Parts->Names[Landings[Index + 1]]);
	}
}
