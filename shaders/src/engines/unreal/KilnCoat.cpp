#include "KilnCoat.h"

#include "Components/InstancedStaticMeshComponent.h"
#include "Components/SkeletalMeshComponent.h"
#include "GameFramework/Actor.h"
#include "KilnEffectData.h"
#include "KilnPlayback.h"

namespace KilnCoat
{
	/** What the glTF importer calls a parameter, what the effect's material does, and the number that a map sets to 1. */
	struct FNames
	{
		const TCHAR* Theirs;
		const TCHAR* Ours;
		const TCHAR* Weight;
	};

	static const FNames Maps[] = {
		{TEXT("BaseColorTexture"), TEXT("base_color_map"), nullptr},
		{TEXT("EmissiveTexture"), TEXT("emissive_map"), nullptr},
		{TEXT("NormalTexture"), TEXT("normal_map"), TEXT("normal_strength")},
		{TEXT("MetallicRoughnessTexture"), TEXT("metallic_roughness_map"), TEXT("metallic_roughness_map_weight")},
		{TEXT("OcclusionTexture"), TEXT("occlusion_map"), TEXT("occlusion_map_weight")},
	};
	static const FNames Colors[] = {{TEXT("BaseColorFactor"), TEXT("base_color"), nullptr}, {TEXT("EmissiveFactor"), TEXT("emissive"), nullptr}};
	static const FNames Numbers[] = {{TEXT("RoughnessFactor"), TEXT("roughness"), nullptr}, {TEXT("MetallicFactor"), TEXT("metallic"), nullptr}};

	static bool IsKnown(const UMaterialInterface* Source)
	{
		FLinearColor Color;
		return Source && Source->GetBlendMode() == BLEND_Opaque && Source->GetVectorParameterValue(FHashedMaterialParameterInfo(Colors[0].Theirs), Color);
	}

	static void CopyLook(const UMaterialInterface& Source, UMaterialInstanceDynamic& Material)
	{
		for (const FNames& Names : Maps)
		{
			if (UTexture* Texture = nullptr; Source.GetTextureParameterValue(FHashedMaterialParameterInfo(Names.Theirs), Texture) && Texture)
			{
				Material.SetTextureParameterValue(Names.Ours, Texture);
				if (Names.Weight)
				{
					Material.SetScalarParameterValue(Names.Weight, 1.0f);
				}
			}
		}
		for (const FNames& Names : Colors)
		{
			if (FLinearColor Color; Source.GetVectorParameterValue(FHashedMaterialParameterInfo(Names.Theirs), Color))
			{
				Material.SetVectorParameterValue(Names.Ours, Color);
			}
		}
		for (const FNames& Names : Numbers)
		{
			if (float Number = 0.0f; Source.GetScalarParameterValue(FHashedMaterialParameterInfo(Names.Theirs), Number))
			{
				Material.SetScalarParameterValue(Names.Ours, Number);
			}
		}
	}

	static void SetFrame(UMaterialInstanceDynamic& Material, const TCHAR* Way, const FTransform& Frame)
	{
		const auto Set = [&](const TCHAR* Part, FVector Value)
		{
			Material.SetVectorParameterValue(FName(*FString::Printf(TEXT("kiln_%s_host_%s"), Way, Part)), FLinearColor(Value));
		};
		Set(TEXT("x"), Frame.GetScaledAxis(EAxis::X));
		Set(TEXT("y"), Frame.GetScaledAxis(EAxis::Y));
		Set(TEXT("z"), Frame.GetScaledAxis(EAxis::Z));
		Set(TEXT("origin"), Frame.GetLocation());
	}

	/** A second component with the same mesh and pose. */
	static UMeshComponent* NewFollower(UMeshComponent* Mesh)
	{
		if (USkeletalMeshComponent* Skin = Cast<USkeletalMeshComponent>(Mesh))
		{
			USkeletalMeshComponent* Follower = NewObject<USkeletalMeshComponent>(Mesh->GetOwner());
			Follower->SetSkeletalMeshAsset(Skin->GetSkeletalMeshAsset());
			Follower->SetLeaderPoseComponent(Skin);
			return Follower;
		}
		UStaticMeshComponent* Follower = NewObject<UStaticMeshComponent>(Mesh->GetOwner());
		Follower->SetStaticMesh(Cast<UStaticMeshComponent>(Mesh)->GetStaticMesh());
		return Follower;
	}
}

FKilnCoat::FKilnCoat(const FKilnHost& Host, UKilnEffectData& InData, FKilnPlayback& InPlayback)
	: Data(InData)
	, Playback(InPlayback)
{
	for (const FKilnHost::FPiece& Piece : Host.Pieces)
	{
		if (Data.Hull)
		{
			Overlay(Piece, Data.Hull);
		}
		const bool bIsRedrawn = Redraw(Piece);
		if (!bIsRedrawn)
		{
			Overlay(Piece, Data.Overlay);
		}
		if (bIsRedrawn || Data.Hull)
		{
			Grown.Add(Piece);
			UndoSteps.Add([Mesh = Piece.Mesh, Scale = Piece.Mesh->BoundsScale]
			{
				if (Mesh.IsValid())
				{
					Mesh->SetBoundsScale(Scale);
				}
			});
		}
	}
	Playback.OnMargin = [this](double Margin) { GrowBounds(Margin); };
}

FKilnCoat::~FKilnCoat()
{
	Playback.Worn.Empty();
	Playback.OnMargin = nullptr;
	for (const TFunction<void()>& Undo : UndoSteps)
	{
		Undo();
	}
}

// Each change makes the mesh's render state anew, so the bounds grow ahead of the need.
void FKilnCoat::GrowBounds(double Margin)
{
	for (const FKilnHost::FPiece& Piece : Grown)
	{
		if (Piece.Mesh.IsValid())
		{
			const double Size = FMath::Max(Piece.Rest.GetScaledAxis(EAxis::X).Size(), 1e-6);
			const float Scale = FKilnPlayback::BoundsScaleFor(*Piece.Mesh, Margin / Size);
			if (Scale > Piece.Mesh->BoundsScale)
			{
				Piece.Mesh->SetBoundsScale(1.25f * Scale);
			}
		}
	}
}

bool FKilnCoat::Redraw(const FKilnHost::FPiece& Piece)
{
	const TWeakObjectPtr<UMeshComponent> Mesh = Piece.Mesh;
	for (int32 Slot = 0; Slot < Mesh->GetNumMaterials(); ++Slot)
	{
		if (!Data.Redrawing || !KilnCoat::IsKnown(Mesh->GetMaterial(Slot)))
		{
			return false;
		}
	}
	for (int32 Slot = 0; Slot < Mesh->GetNumMaterials(); ++Slot)
	{
		UMaterialInterface* Source = Mesh->GetMaterial(Slot);
		UMaterialInstanceDynamic* Material = NewMaterial(Data.Redrawing, Piece);
		KilnCoat::CopyLook(*Source, *Material);
		Kept.Emplace(Source);
		Mesh->SetMaterial(Slot, Material);
		UndoSteps.Add([Mesh, Slot, Source]
		{
			if (Mesh.IsValid())
			{
				Mesh->SetMaterial(Slot, Source);
			}
		});
	}
	return true;
}

void FKilnCoat::Overlay(const FKilnHost::FPiece& Piece, UMaterialInterface* Parent)
{
	const TWeakObjectPtr<UMeshComponent> Mesh = Piece.Mesh;
	UMaterialInstanceDynamic* Material = NewMaterial(Parent, Piece);
	if (!Mesh->GetOverlayMaterial())
	{
		Mesh->SetOverlayMaterial(Material);
		UndoSteps.Add([Mesh, Material]
		{
			if (Mesh.IsValid() && Mesh->GetOverlayMaterial() == Material)
			{
				Mesh->SetOverlayMaterial(nullptr);
			}
		});
		return;
	}
	if (Cast<UInstancedStaticMeshComponent>(Mesh.Get()))
	{
		UE_LOG(LogTemp, Error, TEXT("Kiln: instanced meshes take one overlay, and these have one already."));
		return;
	}
	const TWeakObjectPtr<UMeshComponent> Follower = KilnCoat::NewFollower(Mesh.Get());
	for (int32 Slot = 0; Slot < Mesh->GetNumMaterials(); ++Slot)
	{
		Follower->SetMaterial(Slot, Material);
	}
	Follower->ComponentTags.Add(FollowerTag());
	Follower->SetCollisionEnabled(ECollisionEnabled::NoCollision);
	Follower->SetCastShadow(false);
	Follower->SetupAttachment(Mesh.Get());
	Follower->RegisterComponent();
	UndoSteps.Add([Follower]
	{
		if (Follower.IsValid())
		{
			Follower->DestroyComponent();
		}
	});
}

UMaterialInstanceDynamic* FKilnCoat::NewMaterial(UMaterialInterface* Parent, const FKilnHost::FPiece& Piece)
{
	UMaterialInstanceDynamic* Material = UMaterialInstanceDynamic::Create(Parent, nullptr);
	KilnCoat::SetFrame(*Material, TEXT("to"), Piece.Rest);
	KilnCoat::SetFrame(*Material, TEXT("from"), Piece.Rest.Inverse());
	Kept.Emplace(Material);
	Playback.Wear(Material);
	return Material;
}
