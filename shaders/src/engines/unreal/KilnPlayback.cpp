#include "KilnPlayback.h"

#include "Components/MeshComponent.h"
#include "Engine/World.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "Misc/App.h"
#include "TextureResource.h"

namespace KilnPlayback
{
	static FVector VectorAt(const TArray<double>& Numbers, int32 First)
	{
		return FVector(Numbers[First], Numbers[First + 1], Numbers[First + 2]);
	}

	static void SetOn(UMaterialInstanceDynamic& Material, FName Parameter, FLinearColor Value)
	{
		float Number = 0.0f;
		if (Material.GetScalarParameterValue(FHashedMaterialParameterInfo(Parameter), Number))
		{
			Material.SetScalarParameterValue(Parameter, Value.R);
		}
		else
		{
			Material.SetVectorParameterValue(Parameter, Value);
		}
	}
}

FKilnPlayback::FKilnPlayback(UMeshComponent& InMesh, UKilnEffectData& InData)
	: Runtime(InData)
	, Mesh(InMesh)
	, Data(InData)
	, WorldSeconds(InMesh.GetWorld()->GetTimeSeconds())
	, FirstBoundsScale(InMesh.BoundsScale)
	, KnownLava(static_cast<float>(1.0 / Runtime.lava_step_seconds()), 0.0, 0.0)
{
	UsedSlots.SetNumZeroed(Data.EventLists.Num());
	// The material has the first texels already.
	const int32 Bytes = Runtime.first_texels.Num() * static_cast<int32>(sizeof(int32));
	Runtime.has_new_texels = Bytes > 0 && FMemory::Memcmp(Runtime.texels.GetData(), Runtime.first_texels.GetData(), Bytes) != 0;
}

void FKilnPlayback::CatchUp()
{
	const FVector Lava = LavaParameters();
	if (Lava != KnownLava)
	{
		KnownLava = Lava;
		Runtime.adjustable_rate = Lava.X * Runtime.lava_step_seconds();
		Runtime.adjustable_seconds = (Lava.Y + Lava.X * (Runtime.seconds - Lava.Z)) * Runtime.lava_step_seconds();
	}
	const double Now = Mesh.GetWorld()->GetTimeSeconds();
	if (Now > WorldSeconds && !Runtime.is_paused)
	{
		Runtime.advance(Now - WorldSeconds);
	}
	WorldSeconds = Now;
}

void FKilnPlayback::Seek(double Seconds)
{
	Runtime.seek(Seconds);
	Follow();
	ShowLava();
	// The events that a game has set by name go too.
	for (int32 List = 0; List < UsedSlots.Num(); ++List)
	{
		UsedSlots[List] = static_cast<int32>(Runtime.event_lists[2 * List]);
	}
}

void FKilnPlayback::Follow()
{
	if (Data.bTrails)
	{
		const FTransform& Frame = Mesh.GetComponentTransform();
		Runtime.follow(Mesh.GetComponentLocation(), Frame.GetScaledAxis(EAxis::X), Frame.GetScaledAxis(EAxis::Y), Frame.GetScaledAxis(EAxis::Z));
	}
}

bool FKilnPlayback::IsCoarse() const
{
	return FMath::Max3(WorldSeconds, FMath::Abs(Runtime.seconds), Runtime.adjustable_seconds) > FineSeconds;
}

bool FKilnPlayback::NeedsFrames() const
{
	// Sequencer sets a Game Value's parameter without a word to the component.
	for (const FKilnGameValue& Value : Data.GameValues)
	{
		if (Data.Watched.Contains(Value.Parameter))
		{
			return true;
		}
	}
	const bool bDoBoundsFollowTime = Runtime.margin_since < FKilnRuntime::ENDLESS;
	const bool bMayPartsChange = Data.Parts && (Runtime.is_cued || Runtime.touched_parts.Num() > 0);
	const bool bHasHistory = Data.bTrails || Runtime.logged_rows > 0;
	return IsCoarse() || bHasHistory || bDoBoundsFollowTime || bMayPartsChange || Runtime.has_new_texels;
}

TOptional<FVector> FKilnPlayback::Get(FName Parameter) const
{
	const FHashedMaterialParameterInfo Info(Parameter);
	for (int32 Slot = 0; Slot < Mesh.GetNumMaterials(); ++Slot)
	{
		const UMaterialInterface* Material = Mesh.GetMaterial(Slot);
		float Number = 0.0f;
		if (Material && Material->GetScalarParameterValue(Info, Number))
		{
			return FVector(Number, 0.0, 0.0);
		}
		FLinearColor Color = FLinearColor::Black;
		if (Material && Material->GetVectorParameterValue(Info, Color))
		{
			return FVector(Color.R, Color.G, Color.B);
		}
	}
	return {};
}

void FKilnPlayback::Set(FName Parameter, FVector Value)
{
	const FHashedMaterialParameterInfo Info(Parameter);
	const FLinearColor Wanted(Value);
	for (int32 Slot = 0; Slot < Mesh.GetNumMaterials(); ++Slot)
	{
		const UMaterialInterface* Material = Mesh.GetMaterial(Slot);
		float Number = 0.0f;
		FLinearColor Color = FLinearColor::Black;
		// A slot whose material is dynamic already keeps it.
		if (Material && Material->GetScalarParameterValue(Info, Number) && Number != Wanted.R)
		{
			Mesh.CreateDynamicMaterialInstance(Slot)->SetScalarParameterValue(Parameter, Wanted.R);
		}
		else if (Material && Material->GetVectorParameterValue(Info, Color) && Color != Wanted)
		{
			Mesh.CreateDynamicMaterialInstance(Slot)->SetVectorParameterValue(Parameter, Wanted);
		}
	}
	for (UMaterialInstanceDynamic* Material : Worn)
	{
		KilnPlayback::SetOn(*Material, Parameter, Wanted);
	}
}

void FKilnPlayback::SetTexture(FName Parameter, UTexture2D* Texture)
{
	SetTextures.Add(Parameter, Texture);
	for (int32 Slot = 0; Slot < Mesh.GetNumMaterials(); ++Slot)
	{
		if (UMaterialInstanceDynamic* Material = Mesh.CreateDynamicMaterialInstance(Slot))
		{
			Material->SetTextureParameterValue(Parameter, Texture);
		}
	}
	for (UMaterialInstanceDynamic* Material : Worn)
	{
		Material->SetTextureParameterValue(Parameter, Texture);
	}
}

void FKilnPlayback::Wear(UMaterialInstanceDynamic* Material)
{
	Worn.Add(Material);
	const auto Copy = [&](FName Parameter)
	{
		if (const TOptional<FVector> Value = Get(Parameter); Value.IsSet())
		{
			KilnPlayback::SetOn(*Material, Parameter, FLinearColor(*Value));
		}
	};
	for (const auto& Entry : Data.Roles)
	{
		Copy(Entry.Key);
	}
	for (const FKilnGameValue& Value : Data.GameValues)
	{
		Copy(Value.Parameter);
	}
	for (const auto& Entry : SetTextures)
	{
		Material->SetTextureParameterValue(Entry.Key, Entry.Value);
	}
}

void FKilnPlayback::SetRole(FName Role, FVector Value)
{
	for (const auto& Entry : Data.Roles)
	{
		if (Entry.Value == Role)
		{
			Set(Entry.Key, Value);
		}
	}
}

void FKilnPlayback::ShowTime()
{
	Set(TEXT("kiln_timeline"), Runtime.seconds);
	Set(TEXT("kiln_timeline_since"), WorldSeconds);
	Set(TEXT("kiln_timeline_rate"), Runtime.is_paused ? 0.0 : 1.0);
	Set(TEXT("kiln_cued"), Runtime.is_cued ? 1.0 : 0.0);
	Set(TEXT("kiln_cued_offset"), Runtime.cued_seconds - (Runtime.is_cued ? Runtime.seconds : 0.0));
	Set(TEXT("kiln_exact_clocks"), IsCoarse() ? 1.0 : 0.0);
	for (int32 Clock = 0; IsCoarse() && Clock < Data.Clocks.Num(); ++Clock)
	{
		Set(FName(*FString::Printf(TEXT("%s_exact"), *Data.Clocks[Clock])), Runtime.read_clock(Clock));
	}
	for (int32 List = 0; List < Data.EventLists.Num(); ++List)
	{
		ShowEvents(List);
	}
}

void FKilnPlayback::ShowLava()
{
	Set(TEXT("kiln_steps_per_second"), Runtime.adjustable_rate / Runtime.lava_step_seconds());
	Set(TEXT("kiln_steps_then"), Runtime.adjustable_seconds / Runtime.lava_step_seconds());
	Set(TEXT("kiln_then"), Runtime.seconds);
	KnownLava = LavaParameters();
}

void FKilnPlayback::ShowTexels()
{
	const bool bSends = Runtime.has_new_texels && FApp::CanEverRender();
	Runtime.has_new_texels = false;
	for (int32 Index = 0; bSends && Index < Data.WrittenTextures.Num(); ++Index)
	{
		const FKilnWrittenTexture& Written = Data.WrittenTextures[Index];
		if (Index == Textures.Num())
		{
			Textures.Emplace(UTexture2D::CreateTransient(Written.Width, Written.Height, PF_R8G8B8A8));
			Textures[Index]->SRGB = false;
			Textures[Index]->Filter = TF_Nearest;
		}
		auto& Bulk = Textures[Index]->GetPlatformData()->Mips[0].BulkData;
		FMemory::Memcpy(Bulk.Lock(LOCK_READ_WRITE), &Runtime.texels[Written.FirstTexel], Written.Width * Written.Height * sizeof(int32));
		Bulk.Unlock();
		Textures[Index]->UpdateResource();
		SetTexture(Written.Name, Textures[Index].Get());
	}
}

void FKilnPlayback::ShowMargin()
{
	for (int32 Index = 0; Index < Data.Watched.Num(); ++Index)
	{
		const FVector Known = KilnPlayback::VectorAt(Runtime.watched_values, 3 * Index);
		const FVector Value = Get(Data.Watched[Index]).Get(Known);
		if (Value != Known)
		{
			Runtime.watch(Index, Value);
		}
	}
	if (OnMargin)
	{
		OnMargin(Runtime.margin());
	}
	const float Scale = FMath::Max(FirstBoundsScale, BoundsScaleFor(Mesh, Runtime.margin() - Data.Margin));
	// Each change makes the mesh's render state anew, so the bounds grow ahead of the need, and shrink late.
	if (Scale > Mesh.BoundsScale || 2.0f * Scale < Mesh.BoundsScale)
	{
		Mesh.SetBoundsScale(Scale > FirstBoundsScale ? 1.25f * Scale : Scale);
	}
}

float FKilnPlayback::BoundsScaleFor(const UMeshComponent& Component, double Margin)
{
	const double Shortest = FMath::Max(Component.CalcBounds(FTransform::Identity).BoxExtent.GetMin() / Component.BoundsScale, 1.0);
	return static_cast<float>(1.0 + Margin / Shortest);
}

void FKilnPlayback::ShowEvents(int32 List)
{
	const int32 Count = Runtime.pack_events(List);
	for (int32 Slot = 0; Slot < FMath::Max(Count, UsedSlots[List]); ++Slot)
	{
		const auto Named = [&](const TCHAR* Part)
		{
			return FName(*FString::Printf(TEXT("kiln_%s%d_%s"), *Data.EventLists[List], Slot, Part));
		};
		const double Age = Runtime.packed_places[4 * Slot + 3];
		const double Weight = Slot < Count ? 1.0 : 0.0;
		Set(Named(TEXT("place")), KilnPlayback::VectorAt(Runtime.packed_places, 4 * Slot) * Weight);
		Set(Named(TEXT("push")), KilnPlayback::VectorAt(Runtime.packed_pushes, 4 * Slot) * Weight);
		Set(Named(TEXT("strength")), Runtime.packed_pushes[4 * Slot + 3] * Weight);
		Set(Named(TEXT("time")), (Runtime.seconds - Age) * Weight);
		Set(Named(TEXT("age")), IsCoarse() ? Age * Weight : 0.0);
	}
	UsedSlots[List] = Count;
}

FVector FKilnPlayback::LavaParameters() const
{
	const TOptional<FVector> Pace = Get(TEXT("kiln_steps_per_second"));
	return Pace.IsSet() ? FVector(Pace->X, Get(TEXT("kiln_steps_then"))->X, Get(TEXT("kiln_then"))->X) : KnownLava;
}
