#include "KilnHost.h"

#include "AnimationRuntime.h"
#include "Components/InstancedStaticMeshComponent.h"
#include "Components/SkeletalMeshComponent.h"
#include "Engine/SkeletalMesh.h"
#include "Engine/StaticMesh.h"
#include "KilnCoat.h"
#include "KilnEffectData.h"
#include "Rendering/SkeletalMeshRenderData.h"
#include "StaticMeshResources.h"
#include "TextureResource.h"

namespace KilnHost
{
	constexpr int32 PoseRows = 64;
	constexpr int32 Columns = 1024;

	static USkeletalMeshComponent* SkinOf(USceneComponent* Component)
	{
		USkeletalMeshComponent* Skin = Cast<USkeletalMeshComponent>(Component);
		return Skin && Skin->GetSkeletalMeshAsset() ? Skin : nullptr;
	}

	static UStaticMesh* StillOf(USceneComponent* Component)
	{
		const UStaticMeshComponent* Still = Cast<UStaticMeshComponent>(Component);
		return Still ? Still->GetStaticMesh() : nullptr;
	}

	static FBox BoxOf(UMeshComponent* Mesh)
	{
		const USkeletalMeshComponent* Skin = SkinOf(Mesh);
		return Skin ? Skin->GetSkeletalMeshAsset()->GetImportedBounds().GetBox() : StillOf(Mesh)->GetBoundingBox();
	}

	static const FReferenceSkeleton& SkeletonOf(const USkeletalMeshComponent* Skin)
	{
		return Skin->GetSkeletalMeshAsset()->GetRefSkeleton();
	}

	static FString Plain(const FString& Name)
	{
		FString Kept;
		for (const TCHAR Letter : Name)
		{
			if (FChar::IsAlnum(Letter))
			{
				Kept.AppendChar(FChar::ToLower(Letter));
			}
		}
		return Kept;
	}

	static void Fill(TStrongObjectPtr<UTexture2D>& Texture, int32 Width, const TArray<float>& Numbers)
	{
		if (!Texture.Get())
		{
			Texture.Reset(UTexture2D::CreateTransient(Width, Numbers.Num() / (4 * Width), PF_A32B32G32R32F));
			Texture->SRGB = false;
			Texture->Filter = TF_Nearest;
		}
		auto& Bulk = Texture->GetPlatformData()->Mips[0].BulkData;
		FMemory::Memcpy(Bulk.Lock(LOCK_READ_WRITE), &Numbers[0], Numbers.Num() * sizeof(float));
		Bulk.Unlock();
		Texture->UpdateResource();
	}

	static void Write(TArray<float>& Numbers, int32 Texel, FVector Triple, float Last)
	{
		const float Channels[4] = {static_cast<float>(Triple.X), static_cast<float>(Triple.Y), static_cast<float>(Triple.Z), Last};
		FMemory::Memcpy(&Numbers[4 * Texel], Channels, sizeof Channels);
	}
}

FKilnHost::FKilnHost(USceneComponent& Model)
	: Root(&Model)
{
	TArray<USceneComponent*> Components;
	Model.GetChildrenComponents(true, Components);
	Components.Add(&Model);
	for (USceneComponent* Component : Components)
	{
		UMeshComponent* Mesh = Cast<UMeshComponent>(Component);
		const USkeletalMeshComponent* Skin = KilnHost::SkinOf(Mesh);
		const UStaticMesh* Still = KilnHost::StillOf(Mesh);
		if ((!Skin && !Still) || UKilnEffectData::Of(Mesh) || Mesh->ComponentHasTag(FKilnCoat::FollowerTag()))
		{
			continue;
		}
		// Each instance is a model of its own.
		const FPiece Piece{Mesh, Cast<UInstancedStaticMeshComponent>(Mesh) ? FTransform::Identity : Present(Mesh, INDEX_NONE), Slots.Num(), Mesh->IsVisible()};
		Pieces.Add(Piece);
		bHasShownPiece |= Piece.bShows;
		for (int32 Bone = Skin ? 0 : INDEX_NONE; Bone < (Skin ? KilnHost::SkeletonOf(Skin).GetNum() : 0); ++Bone)
		{
			AddSlot(Piece, Bone);
		}
	}
	for (const FPiece& Piece : Pieces)
	{
		if (Counts(Piece))
		{
			Box += KilnHost::BoxOf(Piece.Mesh.Get()).TransformBy(Piece.Rest);
		}
	}
}

FKilnHost::FKilnHost(UMeshComponent& Rig, const TArray<FString>& Bones)
	: Root(&Rig)
{
	Pieces.Add({&Rig, FTransform::Identity, 0});
	const FReferenceSkeleton& Skeleton = KilnHost::SkeletonOf(KilnHost::SkinOf(&Rig));
	for (const FString& Name : Bones)
	{
		// The importer replaces some signs in a name.
		int32 Bone = Skeleton.GetNum() - 1;
		while (Bone >= 0 && !(KilnHost::Plain(Skeleton.GetBoneName(Bone).ToString()) == KilnHost::Plain(Name)))
		{
			--Bone;
		}
		AddSlot(Pieces[0], Bone);
	}
}

int32 FKilnHost::AddBone(const FString& Wanted)
{
	FSlot Found{Root, INDEX_NONE, FTransform(FQuat::Identity, Box.GetCenter())};
	int32 Shortest = MAX_int32;
	for (const FSlot& Slot : Slots)
	{
		const USkeletalMeshComponent* Skin = KilnHost::SkinOf(Slot.Component.Get());
		const FString Name = Skin && Slot.Bone >= 0 ? KilnHost::Plain(KilnHost::SkeletonOf(Skin).GetBoneName(Slot.Bone).ToString()) : FString();
		if (Name.Len() < Shortest && Name.Contains(KilnHost::Plain(Wanted)))
		{
			Shortest = Name.Len();
			Found = {Slot.Component, Slot.Bone, FTransform::Identity};
		}
	}
	Slots.Add(Found);
	return Slots.Num() - 1;
}

void FKilnHost::Record(int32 Row)
{
	const int32 Width = 4 * FMath::Max(Slots.Num(), 1);
	PoseNumbers.SetNumZeroed(4 * Width * KilnHost::PoseRows);
	for (int32 Slot = 0; Slot < Slots.Num() && Row >= 0; ++Slot)
	{
		const FTransform Skinning = Slots[Slot].InverseBind * Present(Slots[Slot].Component.Get(), Slots[Slot].Bone);
		const FVector Texels[4] = {Skinning.GetScaledAxis(EAxis::X), Skinning.GetScaledAxis(EAxis::Y), Skinning.GetScaledAxis(EAxis::Z), Skinning.GetLocation()};
		for (int32 Column = 0; Column < 4; ++Column)
		{
			KilnHost::Write(PoseNumbers, Row * Width + 4 * Slot + Column, Texels[Column], 0.0f);
		}
	}
	KilnHost::Fill(PoseTexture, Width, PoseNumbers);
}

UTexture2D* FKilnHost::Triangles()
{
	TArray<FCorner> Corners;
	for (const FPiece& Piece : Pieces)
	{
		if (Counts(Piece))
		{
			ReadCorners(Piece, Corners);
		}
	}
	TArray<double> Ends;
	double Total = 0.0;
	for (int32 First = 0; First + 2 < Corners.Num(); First += 3)
	{
		const FVector Apex = Corners[First].Point;
		Ends.Add(Total += FVector::CrossProduct(Corners[First + 1].Point - Apex, Corners[First + 2].Point - Apex).Size());
	}
	if (Total <= 0.0)
	{
		UE_LOG(LogTemp, Error, TEXT("Kiln: turn on Allow CPU Access for the model's meshes, so that particles can be born on them."));
		return NoTriangles();
	}
	TArray<float> Numbers;
	Numbers.SetNumZeroed(4 * 12 * KilnHost::Columns);
	for (int32 Column = 0, Picked = 0; Column < KilnHost::Columns; ++Column)
	{
		while (Ends[Picked] < (Column + 0.5) / KilnHost::Columns * Total)
		{
			++Picked;
		}
		for (int32 Place = 0; Place < 3; ++Place)
		{
			const FCorner& Corner = Corners[3 * Picked + Place];
			const auto Texel = [&](int32 Row) { return (4 * Place + Row) * KilnHost::Columns + Column; };
			KilnHost::Write(Numbers, Texel(0), Corner.Point, Corner.Uv.X);
			KilnHost::Write(Numbers, Texel(1), Corner.Normal, Corner.Uv.Y);
			FMemory::Memcpy(&Numbers[4 * Texel(2)], Corner.Slots, sizeof Corner.Slots);
			FMemory::Memcpy(&Numbers[4 * Texel(3)], Corner.Weights, sizeof Corner.Weights);
		}
	}
	KilnHost::Fill(TriangleTexture, KilnHost::Columns, Numbers);
	return TriangleTexture.Get();
}

UTexture2D* FKilnHost::NoTriangles()
{
	TriangleTexture.Reset();
	KilnHost::Fill(TriangleTexture, 1, {0.0f, 0.0f, 0.0f, 0.0f});
	return TriangleTexture.Get();
}

// A game may not keep its meshes' points, so the bones are taken for the skin: each reaches to its children.
FVector FKilnHost::Unposed(FVector Point) const
{
	double Nearest = MAX_dbl;
	FVector Found = Point;
	for (const FSlot& Slot : Slots)
	{
		USkeletalMeshComponent* Skin = KilnHost::SkinOf(Slot.Component.Get());
		if (!Skin || Slot.Bone < 0)
		{
			continue;
		}
		const FReferenceSkeleton& Skeleton = KilnHost::SkeletonOf(Skin);
		const FTransform Frame = Present(Skin, Slot.Bone);
		double Away = (Frame.GetLocation() - Point).Size();
		for (int32 Child = Slot.Bone + 1; Child < Skeleton.GetNum(); ++Child)
		{
			if (Skeleton.GetParentIndex(Child) == Slot.Bone)
			{
				Away = FMath::Min<double>(Away, FMath::PointDistToSegment(Point, Frame.GetLocation(), Present(Skin, Child).GetLocation()));
			}
		}
		// At a joint, the child has the flesh beyond it.
		if (Away <= Nearest + 1e-3)
		{
			Nearest = Away;
			Found = (Slot.InverseBind * Frame).InverseTransformPosition(Point);
		}
	}
	return Found;
}

void FKilnHost::AddSlot(const FPiece& Piece, int32 Bone)
{
	const USkeletalMeshComponent* Skin = KilnHost::SkinOf(Piece.Mesh.Get());
	const FTransform Saved = Bone >= 0 ? FAnimationRuntime::GetComponentSpaceTransformRefPose(KilnHost::SkeletonOf(Skin), Bone) : FTransform::Identity;
	Slots.Add({Piece.Mesh.Get(), Bone, (Saved * Piece.Rest).Inverse()});
}

void FKilnHost::ReadCorners(const FPiece& Piece, TArray<FCorner>& Corners) const
{
	const float First = static_cast<float>(Piece.FirstSlot);
	const auto Add = [&](const FStaticMeshVertexBuffers& Buffers, uint32 Vertex)
	{
		const FVector Point = Piece.Rest.TransformPosition(FVector(Buffers.PositionVertexBuffer.VertexPosition(Vertex)));
		const FVector Normal = Piece.Rest.TransformVector(FVector(FVector3f(Buffers.StaticMeshVertexBuffer.VertexTangentZ(Vertex))));
		Corners.Add({Point, Normal.GetSafeNormal(), Buffers.StaticMeshVertexBuffer.GetVertexUV(Vertex, 0), {First, First, First, First}, {1.0f, 0.0f, 0.0f, 0.0f}});
	};
	TArray<uint32> Indices;
	if (const UStaticMesh* Still = KilnHost::StillOf(Piece.Mesh.Get()); Still && Still->bAllowCPUAccess)
	{
		const FStaticMeshLODResources& Lod = Still->GetRenderData()->LODResources[0];
		Lod.IndexBuffer.GetCopy(Indices);
		for (const uint32 Vertex : Indices)
		{
			Add(Lod.VertexBuffers, Vertex);
		}
	}
	const USkeletalMeshComponent* Skin = KilnHost::SkinOf(Piece.Mesh.Get());
	if (!Skin || !Skin->GetSkeletalMeshAsset()->NeedCPUData(0))
	{
		return;
	}
	const FSkeletalMeshLODRenderData& Lod = Skin->GetSkeletalMeshAsset()->GetResourceForRendering()->LODRenderData[0];
	Lod.MultiSizeIndexContainer.GetIndexBuffer(Indices);
	for (const FSkelMeshRenderSection& Section : Lod.RenderSections)
	{
		for (uint32 At = Section.BaseIndex; At < Section.BaseIndex + 3 * Section.NumTriangles; ++At)
		{
			Add(Lod.StaticVertexBuffers, Indices[At]);
			FCorner& Corner = Corners.Last();
			float Sum = 0.0f;
			for (int32 Influence = 0; Influence < 4; ++Influence)
			{
				Corner.Slots[Influence] += Section.BoneMap[Lod.SkinWeightVertexBuffer.GetBoneIndex(Indices[At], Influence)];
				Sum += Corner.Weights[Influence] = Lod.SkinWeightVertexBuffer.GetBoneWeight(Indices[At], Influence);
			}
			for (float& Weight : Corner.Weights)
			{
				Weight /= FMath::Max(Sum, 1.0f);
			}
		}
	}
}

FTransform FKilnHost::Present(USceneComponent* Component, int32 Bone) const
{
	if (!Component || !Root.IsValid())
	{
		return FTransform::Identity;
	}
	const FTransform InWorld = Bone >= 0 ? KilnHost::SkinOf(Component)->GetBoneTransform(Bone) : Component->GetComponentTransform();
	return InWorld.GetRelativeTransform(Root->GetComponentTransform());
}
