// The model that a copy plays on: a game's that it is attached to, or else its own rig.

#include "KilnEffectComponent.h"

#include "Animation/AnimSequence.h"
#include "Components/SkeletalMeshComponent.h"

void UKilnEffectComponent::Attach(USceneComponent* Model)
{
	if (!Update())
	{
		return;
	}
	if (!Data->Refusal.IsEmpty())
	{
		UE_LOG(LogTemp, Error, TEXT("Kiln: this effect cannot be attached, since %s."), *Data->Refusal);
		return;
	}
	if (!IsValid(Model) || Model == Mesh || Model->IsAttachedTo(Mesh))
	{
		UE_LOG(LogTemp, Error, TEXT("Kiln: an effect is attached to a component that is not a part of it."));
		return;
	}
	Detach();
	Host = MakeUnique<FKilnHost>(*Model);
	TMap<FName, FVector> Corners;
	for (const auto& Entry : Data->Roles)
	{
		if (Entry.Value == FName(TEXT("kiln_least")) || Entry.Value == FName(TEXT("kiln_greatest")))
		{
			Corners.Add(Entry.Key, Playback->Get(Entry.Key).Get(FVector::ZeroVector));
		}
	}
	GoBack = [this, Corners, Wearer = TWeakObjectPtr<USceneComponent>(Model), Parent = TWeakObjectPtr<USceneComponent>(Mesh->GetAttachParent()), Place = Mesh->GetRelativeTransform(), Collides = Mesh->GetCollisionEnabled()]
	{
		for (const auto& Corner : Corners)
		{
			Playback->Set(Corner.Key, Corner.Value);
		}
		Mesh->DetachFromComponent(FDetachmentTransformRules::KeepRelativeTransform);
		if (Parent.IsValid())
		{
			Mesh->AttachToComponent(Parent.Get(), FAttachmentTransformRules::KeepRelativeTransform);
		}
		Mesh->SetRelativeTransform(Place);
		Mesh->SetCollisionEnabled(Collides);
		Mesh->SetVisibility(!Wearer.IsValid() || !Mesh->IsAttachedTo(Wearer.Get()));
	};
	// Its particles are drawn by its own mesh, which therefore takes the model's space.
	Mesh->AttachToComponent(Model, FAttachmentTransformRules::SnapToTargetIncludingScale);
	Mesh->SetCollisionEnabled(ECollisionEnabled::NoCollision);
	Mesh->SetVisibility(Data->bHasParticles);
	Playback->Set(TEXT("kiln_hidden"), 1.0);
	Playback->SetRole(TEXT("kiln_least"), Host->Box.Min);
	Playback->SetRole(TEXT("kiln_greatest"), Host->Box.Max);
	Playback->Runtime.forget_skin();
	if (Data->Overlay)
	{
		Coat = MakeUnique<FKilnCoat>(*Host, *Data, *Playback);
	}
	if (Data->bFollowsSkin)
	{
		Playback->SetTexture(TEXT("kiln_host_triangles"), Host->Triangles());
	}
	Show();
}

void UKilnEffectComponent::Detach()
{
	if (!GoBack)
	{
		return;
	}
	Coat.Reset();
	if (IsValid(Mesh))
	{
		GoBack();
		Playback->Set(TEXT("kiln_hidden"), 0.0);
		if (Data->bFollowsSkin)
		{
			Playback->SetTexture(TEXT("kiln_host_triangles"), Host->NoTriangles());
		}
	}
	Playback->Runtime.forget_skin();
	GoBack = nullptr;
	Host.Reset();
}

void UKilnEffectComponent::FollowPlacing()
{
	USceneComponent* Parent = Update() && !GoBack ? Mesh->GetAttachParent() : nullptr;
	const bool bIsMeant = Parent && Data->bAttachesByPlacing && Cast<UMeshComponent>(Parent);
	if (Parent && (Placing == EKilnPlacing::AttachToParent || (Placing == EKilnPlacing::Automatic && bIsMeant)))
	{
		Attach(Parent);
	}
}

FKilnHost* UKilnEffectComponent::Skin()
{
	if (!Host && Data->RigBones.Num() > 0)
	{
		Host = MakeUnique<FKilnHost>(*Mesh, Data->RigBones);
	}
	return Host.Get();
}

void UKilnEffectComponent::FollowSkin()
{
	const bool bIsPosedByGame = GoBack || !ShowClip();
	if (!bIsPosedByGame || !Data->bFollowsSkin || !Skin())
	{
		return;
	}
	const bool bIsFirst = !Host->Poses();
	if (bIsFirst)
	{
		for (const auto& Bone : Data->FollowedBones)
		{
			const FString* Renamed = BoneNames.Find(Bone.Value);
			Playback->Set(Bone.Key, Host->AddBone(Renamed ? *Renamed : Bone.Value));
		}
	}
	Host->Record(Playback->Runtime.next_pose_row());
	if (bIsFirst)
	{
		Playback->SetTexture(TEXT("kiln_poses"), Host->Poses());
	}
}

bool UKilnEffectComponent::ShowClip()
{
	USkeletalMeshComponent* Rig = Cast<USkeletalMeshComponent>(Mesh);
	if (!Rig)
	{
		return true;
	}
	if (!bFollowsTimeline || Rig->GetAnimClass() || Rig->IsPlaying())
	{
		return false;
	}
	if (Data->Clip)
	{
		const double Length = FMath::Max<double>(Data->Clip->GetPlayLength(), 1e-6);
		const double Seconds = Playback->Runtime.seconds;
		Rig->SetAnimationMode(EAnimationMode::AnimationSingleNode);
		Rig->SetAnimation(Data->Clip);
		Rig->Stop();
		Rig->SetPosition(static_cast<float>(Seconds - Length * FMath::FloorToDouble(Seconds / Length)), false);
	}
	return true;
}
