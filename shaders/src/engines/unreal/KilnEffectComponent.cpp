#include "KilnEffectComponent.h"

#include "Components/MeshComponent.h"
#include "Engine/World.h"
#include "GameFramework/Actor.h"
#include "KilnPartsData.h"
#include "TimerManager.h"
#include "UObject/UObjectIterator.h"

UKilnEffectComponent::UKilnEffectComponent()
{
	PrimaryComponentTick.bCanEverTick = true;
	PrimaryComponentTick.bStartWithTickEnabled = false;
	// What the game does in a frame then shows in that frame.
	PrimaryComponentTick.TickGroup = TG_PostUpdateWork;
}

void UKilnEffectComponent::BeginPlay()
{
	Super::BeginPlay();
	Refresh();
	FollowPlacing();
}

void UKilnEffectComponent::EndPlay(const EEndPlayReason::Type Reason)
{
	Detach();
	Super::EndPlay(Reason);
}

void UKilnEffectComponent::TickComponent(float DeltaTime, ELevelTick TickType, FActorComponentTickFunction* Function)
{
	Super::TickComponent(DeltaTime, TickType, Function);
	if (!Update())
	{
		SetComponentTickEnabled(false);
		return;
	}
	Playback->Follow();
	FollowSkin();
	if (Playback->IsCoarse())
	{
		Playback->ShowTime();
	}
	Playback->ShowTexels();
	Playback->ShowMargin();
	FlushPartEvents();
}

void UKilnEffectComponent::Seek(double Seconds)
{
	if (Update())
	{
		Playback->Seek(Seconds);
		Show();
	}
}

void UKilnEffectComponent::Play()
{
	if (Update())
	{
		Playback->Runtime.play();
		Show();
	}
}

void UKilnEffectComponent::Pause()
{
	if (Update())
	{
		Playback->Runtime.is_paused = true;
		Show();
	}
}

void UKilnEffectComponent::Advance(double Seconds)
{
	if (Update())
	{
		Playback->Runtime.advance(Seconds);
		Playback->Follow();
		Show();
	}
}

double UKilnEffectComponent::GetTimelineSeconds()
{
	return Update() ? Playback->Runtime.seconds : 0.0;
}

void UKilnEffectComponent::SetGameValueNumber(const FString& Name, float Value)
{
	SetGameValue(Name, 1, FVector(Value, 0.0, 0.0), false);
}

void UKilnEffectComponent::SetGameValueVector(const FString& Name, FVector Value)
{
	SetGameValue(Name, 3, Value, false);
}

void UKilnEffectComponent::SetGameValueColor(const FString& Name, FLinearColor Value)
{
	SetGameValue(Name, 3, FVector(Value.R, Value.G, Value.B), false);
}

void UKilnEffectComponent::SetGameValueNumberForAll(const FString& Name, float Value)
{
	SetGameValue(Name, 1, FVector(Value, 0.0, 0.0), true);
}

void UKilnEffectComponent::SetGameValueVectorForAll(const FString& Name, FVector Value)
{
	SetGameValue(Name, 3, Value, true);
}

void UKilnEffectComponent::SetGameValueColorForAll(const FString& Name, FLinearColor Value)
{
	SetGameValue(Name, 3, FVector(Value.R, Value.G, Value.B), true);
}

TArray<FString> UKilnEffectComponent::GetGameValueNames() const
{
	TArray<FString> Names;
	if (UMeshComponent* Found = FindMesh())
	{
		for (const FKilnGameValue& Known : UKilnEffectData::Of(Found)->GameValues)
		{
			Names.AddUnique(Known.Name);
		}
	}
	return Names;
}

void UKilnEffectComponent::Emit(const FString& Name, FVector Point, FVector Direction, float Strength)
{
	if (Name == TEXT("hit"))
	{
		Hit(Point, Direction, Strength);
	}
	else if (Update() && Data->Events.Contains(Name))
	{
		const FVector Way = Mesh->GetComponentTransform().InverseTransformVector(Direction);
		Playback->Follow();
		const int32 List = Data->Events.Find(Name);
		const FVector Place = LocalPoint(Point);
		// Impacts mark the skin, and particles start where the skin is now.
		Playback->Runtime.store_event(List, Name == TEXT("impact") && Skin() ? Skin()->Unposed(Place) : Place, Way, Strength);
		Playback->Runtime.announce_effects(List, Place, Way, Strength, 0.0, -1, 0.0);
		Show();
	}
}

void UKilnEffectComponent::AddImpact(FVector Point, float Strength)
{
	Emit(TEXT("impact"), Point, FVector(0.0, 0.0, 1.0), Strength);
}

int32 UKilnEffectComponent::Hit(FVector Point, FVector Direction, float Strength)
{
	if (!Update() || !Data->Events.Contains(TEXT("hit")))
	{
		return INDEX_NONE;
	}
	const FVector Way = Mesh->GetComponentTransform().InverseTransformVector(Direction);
	Playback->Follow();
	const int32 Branch = Playback->Runtime.hit_branch(Data->Events.Find(TEXT("hit")), LocalPoint(Point), Way, Strength);
	Show();
	return Branch;
}

void UKilnEffectComponent::SetWind(FVector Push)
{
	SetRole(TEXT("kiln_wind"), Push);
}

void UKilnEffectComponent::SetPlayExportedHits(bool bPlays)
{
	bPlayExportedHits = bPlays;
	SetRole(TEXT("kiln_timed_hits"), FVector(bPlays ? 1.0 : 0.0));
}

void UKilnEffectComponent::SetOutOfStep(bool bIsOut)
{
	bOutOfStep = bIsOut;
	SetRole(TEXT("kiln_out_of_step"), FVector(bIsOut ? 1.0 : 0.0));
	SetRole(TEXT("kiln_home"), FVector::ZeroVector);
}

void UKilnEffectComponent::SetBlend(float Blend)
{
	SetRole(TEXT("kiln_blend"), FVector(Blend));
}

void UKilnEffectComponent::SetLavaRate(float Rate)
{
	LavaRate = Rate;
	if (Update())
	{
		Playback->Runtime.adjustable_rate = Rate;
		Playback->ShowLava();
		Show();
	}
}

double UKilnEffectComponent::GetLavaSteps()
{
	return Update() ? Playback->Runtime.adjustable_seconds / Playback->Runtime.lava_step_seconds() : 0.0;
}

void UKilnEffectComponent::SetLavaSteps(double Steps)
{
	if (Update())
	{
		Playback->Runtime.adjustable_seconds = Steps * Playback->Runtime.lava_step_seconds();
		Playback->ShowLava();
		Show();
	}
}

int32 UKilnEffectComponent::GroundValue(FVector Point)
{
	return Update() ? Playback->Runtime.ground_value(LocalPoint(Point)) : 0;
}

double UKilnEffectComponent::SurfaceHeight(FVector Point)
{
	if (!Update() || !Playback->Runtime.has_surface_height())
	{
		UE_LOG(LogTemp, Error, TEXT("Kiln: the effect has no surface height. Its mesh must be level, and move by arithmetic alone."));
		return Point.Z;
	}
	const FTransform& Frame = Mesh->GetComponentTransform();
	return Playback->Runtime.surface_height(Point, Frame.GetLocation(), Frame.GetScaledAxis(EAxis::X), Frame.GetScaledAxis(EAxis::Y), Frame.GetScaledAxis(EAxis::Z));
}

bool UKilnEffectComponent::Update()
{
	if (!Playback && !Load())
	{
		return false;
	}
	if (!IsValid(Mesh) || !UKilnEffectData::Of(Mesh))
	{
		return false;
	}
	Playback->Runtime.shows_falls = bShowFalls;
	Playback->CatchUp();
	return true;
}

bool UKilnEffectComponent::Load()
{
	// In the editor, Sequencer calls the setters too.
	if (!GetWorld() || !GetWorld()->IsGameWorld())
	{
		return false;
	}
	Mesh = FindMesh();
	if (!Mesh)
	{
		UE_LOG(LogTemp, Error, TEXT("Kiln: %s has no mesh with an effect's data. Run import_effect.py again, now that this code is built."), *GetOwner()->GetName());
		return false;
	}
	Data = UKilnEffectData::Of(Mesh);
	Parts = Data->Parts;
	Playback = MakeUnique<FKilnPlayback>(*Mesh, *Data);
	FirstWorldSeconds = GetWorld()->GetTimeSeconds();
	Home = Mesh->GetComponentLocation();
	Mesh->TransformUpdated.AddUObject(this, &UKilnEffectComponent::FollowTransform);
	// It starts to tick once the material's clocks would turn coarse.
	FTimerHandle Timer;
	const float Delay = static_cast<float>(FKilnPlayback::FineSeconds + 1.0 - FirstWorldSeconds);
	GetWorld()->GetTimerManager().SetTimer(Timer, this, &UKilnEffectComponent::Refresh, Delay);
	AddColliders();
	ApplySettings();
	Show();
	return true;
}

UMeshComponent* UKilnEffectComponent::FindMesh() const
{
	TArray<UMeshComponent*> Candidates;
	// A Blueprint's template has no owner.
	if (GetOwner())
	{
		GetOwner()->GetComponents(Candidates);
	}
	for (UMeshComponent* Candidate : Candidates)
	{
		if (UKilnEffectData::Of(Candidate))
		{
			return Candidate;
		}
	}
	return nullptr;
}

// A setting that is at its default leaves the parameter as the material instance has it.
void UKilnEffectComponent::ApplySettings()
{
	for (const auto& Value : Data->ValuesOfAllCopies.FindRef(GetWorld()))
	{
		Playback->Set(Value.Key, Value.Value);
	}
	for (const auto& Value : GameNumbers)
	{
		SetGameValueNumber(Value.Key, Value.Value);
	}
	for (const auto& Value : GameVectors)
	{
		SetGameValueVector(Value.Key, Value.Value);
	}
	for (const auto& Value : GameColors)
	{
		SetGameValueColor(Value.Key, Value.Value);
	}
	if (LavaRate != 1.0f)
	{
		SetLavaRate(LavaRate);
	}
	if (!bPlayExportedHits)
	{
		SetPlayExportedHits(false);
	}
	if (!bOutOfStep)
	{
		SetOutOfStep(false);
	}
	if (bAutoplay)
	{
		Play();
	}
}

void UKilnEffectComponent::Show()
{
	FollowSkin();
	Playback->ShowTime();
	Playback->ShowTexels();
	Playback->ShowMargin();
	SetComponentTickEnabled(Playback->NeedsFrames() || Data->RigBones.Num() > 0 || (GoBack && Data->bFollowsSkin));
	FlushPartEvents();
}

void UKilnEffectComponent::Refresh()
{
	if (Update())
	{
		Show();
	}
}

void UKilnEffectComponent::SetGameValue(const FString& Name, int32 Width, FVector Value, bool bForAll)
{
	if (!Update())
	{
		return;
	}
	bool bIsKnown = false;
	for (const FKilnGameValue& Known : Data->GameValues)
	{
		if (Known.Name == Name && Known.Width == Width)
		{
			bIsKnown = true;
			Playback->Set(Known.Parameter, Value);
			if (bForAll)
			{
				Data->ValuesOfAllCopies.FindOrAdd(GetWorld()).Add(Known.Parameter, Value);
			}
		}
	}
	if (!bIsKnown)
	{
		UE_LOG(LogTemp, Error, TEXT("Kiln: there is no Game Value \"%s\" of that type."), *Name);
		return;
	}
	Playback->ShowMargin();
	if (bForAll)
	{
		for (TObjectIterator<UKilnEffectComponent> Copy; Copy; ++Copy)
		{
			if (Copy->Data == Data && Copy->GetWorld() == GetWorld())
			{
				Copy->SetGameValue(Name, Width, Value, false);
			}
		}
	}
}

void UKilnEffectComponent::SetRole(FName Role, FVector Value)
{
	if (Update())
	{
		Playback->SetRole(Role, Value);
		Playback->ShowMargin();
	}
}

// A game often places an actor after spawning it, so it is at home until its first frame is over.
void UKilnEffectComponent::FollowTransform(USceneComponent* Moved, EUpdateTransformFlags Flags, ETeleportType Teleport)
{
	const bool bFollowsPlace = Playback->Get(TEXT("kiln_out_of_step")).Get(FVector::ZeroVector).X != 0.0;
	if (!bFollowsPlace || GetWorld()->GetTimeSeconds() == FirstWorldSeconds)
	{
		Home = Moved->GetComponentLocation();
	}
	else if (Home != Moved->GetComponentLocation())
	{
		Playback->SetRole(TEXT("kiln_home"), Home);
		Playback->SetRole(TEXT("kiln_out_of_step"), FVector::ZeroVector);
	}
}

FVector UKilnEffectComponent::LocalPoint(FVector Point) const
{
	return Mesh->GetComponentTransform().InverseTransformPosition(Point);
}
