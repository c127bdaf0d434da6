#include "KilnEffectComponent.h"

#include "Components/StaticMeshComponent.h"
#include "Engine/World.h"
#include "GameFramework/Actor.h"
#include "KilnPartsData.h"
#include "Materials/MaterialInstanceDynamic.h"

namespace KilnEffect
{
	constexpr int32 MostHits = 4;
	constexpr int32 MostImpacts = 16;

	static bool HasNumber(const UMaterialInterface* Material, FName Parameter)
	{
		float Value = 0.0f;
		return Material && Material->GetScalarParameterValue(FHashedMaterialParameterInfo(Parameter), Value);
	}

	static bool HasVector(const UMaterialInterface* Material, FName Parameter)
	{
		FLinearColor Value = FLinearColor::Black;
		return Material && Material->GetVectorParameterValue(FHashedMaterialParameterInfo(Parameter), Value);
	}

	static FName ImpactParameter(int32 Slot, const TCHAR* Part)
	{
		return FName(*FString::Printf(TEXT("kiln_impact%d_%s"), Slot, Part));
	}
}

UKilnEffectComponent::UKilnEffectComponent()
{
	PrimaryComponentTick.bCanEverTick = true;
	PrimaryComponentTick.bStartWithTickEnabled = false;
}

void UKilnEffectComponent::BeginPlay()
{
	Super::BeginPlay();
	Load();
	SetComponentTickEnabled(States.IsValid());
}

void UKilnEffectComponent::Seek(float Seconds)
{
	if (!Load())
	{
		return;
	}
	SetTimeline(Seconds, GetNumber(TEXT("kiln_timeline_rate")));
	SetNumber(TEXT("kiln_cued"), 1.0f);
	SetNumber(TEXT("kiln_cued_offset"), 0.0f);

	// The game may have changed the lava's pace, but the parent still has the timeline's.
	float StepsPerSecond = 0.0f;
	if (Materials[0]->Parent->GetScalarParameterValue(FHashedMaterialParameterInfo(FName(TEXT("kiln_steps_per_second"))), StepsPerSecond))
	{
		SetNumber(TEXT("kiln_steps_then"), Seconds * StepsPerSecond);
		SetNumber(TEXT("kiln_then"), Seconds);
	}

	for (int32 Slot = 0; Slot < KilnEffect::MostHits; ++Slot)
	{
		SetVector(FName(*FString::Printf(TEXT("kiln_hit%d_push"), Slot)), FLinearColor::Black);
	}
	for (int32 Slot = 0; Slot < KilnEffect::MostImpacts; ++Slot)
	{
		SetNumber(KilnEffect::ImpactParameter(Slot, TEXT("strength")), 0.0f);
	}
	NextImpact = 0;

	if (States)
	{
		States->Seek(Seconds);
		ShowParts(true);
	}
}

void UKilnEffectComponent::Play()
{
	if (!Load())
	{
		return;
	}
	const float Seconds = GetTimelineSeconds();
	SetTimeline(Seconds, 1.0f);
	// Timed damage goes on from where it has waited.
	if (GetNumber(TEXT("kiln_cued")) == 0.0f)
	{
		SetNumber(TEXT("kiln_cued"), 1.0f);
		SetNumber(TEXT("kiln_cued_offset"), GetNumber(TEXT("kiln_cued_offset")) - Seconds);
	}
}

void UKilnEffectComponent::Pause()
{
	SetTimeline(GetTimelineSeconds(), 0.0f);
}

float UKilnEffectComponent::GetTimelineSeconds()
{
	if (!Load())
	{
		return 0.0f;
	}
	const float Passed = GameSeconds() - GetNumber(TEXT("kiln_timeline_since"));
	return GetNumber(TEXT("kiln_timeline")) + GetNumber(TEXT("kiln_timeline_rate")) * Passed;
}

void UKilnEffectComponent::SetGameValueNumber(const FString& Name, float Value)
{
	for (const FName& Parameter : GameValueParameters(Name, true))
	{
		SetNumber(Parameter, Value);
	}
}

void UKilnEffectComponent::SetGameValueVector(const FString& Name, FVector Value)
{
	SetGameValueColor(Name, FLinearColor(Value));
}

void UKilnEffectComponent::SetGameValueColor(const FString& Name, FLinearColor Value)
{
	for (const FName& Parameter : GameValueParameters(Name, false))
	{
		SetVector(Parameter, Value);
	}
}

void UKilnEffectComponent::AddImpact(FVector Point, float Strength)
{
	if (!Load())
	{
		return;
	}
	const FVector Place = Mesh->GetComponentTransform().InverseTransformPosition(Point);
	SetVector(KilnEffect::ImpactParameter(NextImpact, TEXT("place")), FLinearColor(Place));
	SetNumber(KilnEffect::ImpactParameter(NextImpact, TEXT("time")), GetTimelineSeconds());
	SetNumber(KilnEffect::ImpactParameter(NextImpact, TEXT("strength")), Strength);
	NextImpact = (NextImpact + 1) % KilnEffect::MostImpacts;
}

bool UKilnEffectComponent::Load()
{
	if (Materials.Num() > 0)
	{
		return true;
	}
	TArray<UStaticMeshComponent*> Candidates;
	GetOwner()->GetComponents(Candidates);
	for (UStaticMeshComponent* Candidate : Candidates)
	{
		for (int32 Slot = 0; Slot < Candidate->GetNumMaterials(); ++Slot)
		{
			if (KilnEffect::HasNumber(Candidate->GetMaterial(Slot), TEXT("kiln_timeline")))
			{
				Materials.Add(Candidate->CreateDynamicMaterialInstance(Slot));
			}
		}
		if (Materials.Num() > 0)
		{
			Mesh = Candidate;
			// The timeline starts with the actor, not with the level.
			SetNumber(TEXT("kiln_timeline_since"), GameSeconds());
			if (bAutoplay)
			{
				Play();
			}
			if (Parts)
			{
				LoadParts();
			}
			return true;
		}
	}
	UE_LOG(LogTemp, Warning, TEXT("Kiln: %s has no static mesh with an effect's material."), *GetOwner()->GetName());
	return false;
}

float UKilnEffectComponent::GameSeconds() const
{
	return static_cast<float>(GetWorld()->GetTimeSeconds());
}

float UKilnEffectComponent::GetNumber(FName Parameter) const
{
	float Value = 0.0f;
	Materials[0]->GetScalarParameterValue(FHashedMaterialParameterInfo(Parameter), Value);
	return Value;
}

void UKilnEffectComponent::SetNumber(FName Parameter, float Value)
{
	for (UMaterialInstanceDynamic* Material : Materials)
	{
		Material->SetScalarParameterValue(Parameter, Value);
	}
}

void UKilnEffectComponent::SetVector(FName Parameter, FLinearColor Value)
{
	for (UMaterialInstanceDynamic* Material : Materials)
	{
		Material->SetVectorParameterValue(Parameter, Value);
	}
}

void UKilnEffectComponent::SetTimeline(float Seconds, float Rate)
{
	SetNumber(TEXT("kiln_timeline"), Seconds);
	SetNumber(TEXT("kiln_timeline_since"), GameSeconds());
	SetNumber(TEXT("kiln_timeline_rate"), Rate);
}

TArray<FName> UKilnEffectComponent::GameValueParameters(const FString& Name, bool bIsNumber)
{
	TArray<FName> Found;
	if (!Load())
	{
		return Found;
	}
	const auto Has = bIsNumber ? &KilnEffect::HasNumber : &KilnEffect::HasVector;
	FName Parameter(*FString::Printf(TEXT("Game Value: %s"), *Name));
	while (Has(Materials[0], Parameter))
	{
		Found.Add(Parameter);
		Parameter = FName(*FString::Printf(TEXT("Game Value %d: %s"), Found.Num() + 1, *Name));
	}
	if (Found.Num() == 0)
	{
		UE_LOG(LogTemp, Error, TEXT("Kiln: there is no Game Value \"%s\" of that type."), *Name);
	}
	return Found;
}
