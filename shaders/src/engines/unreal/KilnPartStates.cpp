#include "KilnPartStates.h"

#include "KilnPartsData.h"

namespace KilnPartStates
{
	// What is due this soon has happened, so that rounding does not put it off.
	constexpr double Soon = 1e-6;
}

FKilnPartStates::FKilnPartStates(const UKilnPartsData& Data)
	: Cues(Data.Decoded<FCue>(TEXT("cues")))
	, Grounded(Data.Decoded<int32>(TEXT("grounded")))
	, FirstNeighbours(Data.Decoded<int32>(TEXT("first_neighbours")))
	, Neighbours(Data.Decoded<int32>(TEXT("neighbours")))
	, ExportedLevels(Data.Levels)
{
	Parts.SetNum(Data.Names.Num());
}

int32 FKilnPartStates::Level(int32 Part) const
{
	const double Left = GameHealth(Part);
	return Left > 0.0 ? FMath::Max(static_cast<int32>(255.0 * Left + 1e-4), 1) : 0;
}

double FKilnPartStates::Health(int32 Part) const
{
	const double Left = Level(Part) / 255.0 - Parts[Part].TimedLoss;
	return Left >= 1e-4 ? FMath::Min(Left, 1.0) : 0.0;
}

int32 FKilnPartStates::Spot(int32 Part) const
{
	const EStage Stage = Parts[Part].Stage;
	return Stage == EStage::Flying || Stage == EStage::Dropped || Health(Part) == 0.0 ? INDEX_NONE : LastSpot(Part);
}

int32 FKilnPartStates::LastSpot(int32 Part) const
{
	return Parts[Part].Stage == EStage::Landed ? Part + Parts.Num() : Part;
}

void FKilnPartStates::Advance(double Now, double CuedNow)
{
	Time = Now;
	CuedSeconds = CuedNow;
	while (true)
	{
		const bool bIsCueDue = NextCue < Cues.Num() && Cues[NextCue].Time <= CuedNow + KilnPartStates::Soon;
		const bool bIsBlowDue = NextBlow < Coming.Num() && Coming[NextBlow].Time <= Now + KilnPartStates::Soon;
		const double CueAt = bIsCueDue ? Cues[NextCue].Time + Now - CuedNow : 0.0;
		if (bIsBlowDue && (!bIsCueDue || Coming[NextBlow].Time < CueAt))
		{
			Land(Coming[NextBlow++]);
		}
		else if (bIsCueDue)
		{
			FollowCues(Cues[NextCue].Time);
			Settle(CueAt);
		}
		else
		{
			return;
		}
	}
}

void FKilnPartStates::AdvanceQuietly(double Now, double CuedNow)
{
	Advance(Now, CuedNow);
	Fallen.Reset();
	Impacts.Reset();
}

void FKilnPartStates::Seek(double Seconds)
{
	if (Seconds < Time || Time != CuedSeconds)
	{
		StartAgain(Seconds);
	}
	AdvanceQuietly(Seconds, Seconds);
}

void FKilnPartStates::Hurt(const TMap<int32, double>& Losses)
{
	if (Losses.Num() > 0)
	{
		Blows.Add(FBlow{Time, Losses});
		Land(Blows[Blows.Num() - 1]);
	}
}

void FKilnPartStates::SetHealth(int32 Part, double Value)
{
	if (Value <= 0.0)
	{
		if (!Ends.Contains(Part))
		{
			Ends.Add(Part, Time);
			Land(Ending(Part, Time));
		}
		return;
	}
	const bool bStood = Stands(Part);
	if (Parts[Part].Left.IsSet())
	{
		Parts[Part].Left.Reset();
		for (FBlow& Blow : Blows)
		{
			Blow.Losses.Remove(Part);
		}
	}
	Ends.Remove(Part);
	SetHealths.Add(Part, FMath::Min(Value, 1.0));
	Note(Part, bStood, true);
	Settle(Time);
}

void FKilnPartStates::Repair()
{
	SetHealths.Reset();
	Ends.Reset();
	Blows.Reset();
	StartAgain(Time);
	AdvanceQuietly(Time, CuedSeconds);
}

FKilnPartStates::FBlow FKilnPartStates::Ending(int32 Part, double Seconds)
{
	FBlow Blow{Seconds, {}};
	Blow.Losses.Add(Part, 1.0);
	return Blow;
}

void FKilnPartStates::StartAgain(double Seconds)
{
	for (int32 Part = 0; Part < Parts.Num(); ++Part)
	{
		Parts[Part] = FPart();
		Changed.Add(Part);
	}
	NextCue = 0;
	NextBlow = 0;
	bIsDisturbed = false;
	Coming = Blows;
	for (auto& End : Ends)
	{
		End.Value = FMath::Min(End.Value, Seconds);
		Coming.Add(Ending(End.Key, End.Value));
	}
	Coming.StableSort([](const FBlow& A, const FBlow& B) { return A.Time < B.Time; });
}

double FKilnPartStates::GameHealth(int32 Part) const
{
	const double* Set = SetHealths.Find(Part);
	return Parts[Part].Left.Get(Set ? *Set : ExportedLevels[Part] / 255.0);
}

bool FKilnPartStates::Stands(int32 Part) const
{
	return Parts[Part].Stage == EStage::Standing && Health(Part) > 0.0;
}

void FKilnPartStates::Note(int32 Part, bool bStood, bool bIsByGame)
{
	Changed.Add(Part);
	if (bStood != Stands(Part))
	{
		Unsettled.Add(Part);
		bIsDisturbed |= bIsByGame;
	}
}

void FKilnPartStates::Land(const FBlow& Blow)
{
	for (const auto& Loss : Blow.Losses)
	{
		const bool bStood = Stands(Loss.Key);
		const double Left = GameHealth(Loss.Key) - Loss.Value;
		// Three blows of a third must not leave a sliver alive.
		Parts[Loss.Key].Left = Left > 1e-6 ? FMath::Min(Left, 1.0) : 0.0;
		Note(Loss.Key, bStood, true);
	}
	Settle(Blow.Time);
}

void FKilnPartStates::FollowCues(float Moment)
{
	for (; NextCue < Cues.Num() && Cues[NextCue].Time == Moment; ++NextCue)
	{
		const int32 Part = static_cast<int32>(Cues[NextCue].Part);
		const ECue Cue = static_cast<ECue>(static_cast<int32>(Cues[NextCue].Kind));
		const bool bStood = Stands(Part);
		if (Cue == ECue::Loses)
		{
			Parts[Part].TimedLoss = Cues[NextCue].Value;
			// The game's blows may have left it too little to live through this.
			Note(Part, bStood, Parts[Part].Left.IsSet() || SetHealths.Contains(Part));
		}
		else if (Parts[Part].Stage == EStage::Dropped)
		{
			continue;
		}
		else if (Cue != ECue::Strikes)
		{
			Parts[Part].Stage = Cue == ECue::Leaves ? EStage::Flying : EStage::Landed;
			Note(Part, bStood, false);
		}
		else if (Health(Part) > 0.0)
		{
			Impacts.Add(FImpact{static_cast<int32>(Cues[NextCue].Value), Part});
		}
	}
}

void FKilnPartStates::Settle(double Seconds)
{
	if (bIsDisturbed && HasSupport())
	{
		TSet<int32> Held;
		for (const int32 Part : Unsettled)
		{
			HoldOrDrop(Part, Held, Seconds);
			for (int32 At = FirstNeighbours[Part]; At < FirstNeighbours[Part + 1]; ++At)
			{
				HoldOrDrop(Neighbours[At], Held, Seconds);
			}
		}
	}
	Unsettled.Reset();
}

void FKilnPartStates::HoldOrDrop(int32 First, TSet<int32>& Held, double Seconds)
{
	if (Held.Contains(First) || !Stands(First))
	{
		return;
	}
	TSet<int32> Met = {First};
	TArray<int32> Waiting = {First};
	while (Waiting.Num() > 0)
	{
		const int32 Part = Waiting.Pop();
		if (Grounded[Part] != 0 || Held.Contains(Part))
		{
			Held.Append(Met);
			return;
		}
		for (int32 At = FirstNeighbours[Part]; At < FirstNeighbours[Part + 1]; ++At)
		{
			const int32 Other = Neighbours[At];
			if (!Met.Contains(Other) && Stands(Other))
			{
				Met.Add(Other);
				Waiting.Add(Other);
			}
		}
	}
	for (const int32 Part : Met)
	{
		Parts[Part].Stage = EStage::Dropped;
		Parts[Part].FallStart = FMath::Max(Seconds, 0.0);
		Changed.Add(Part);
		Fallen.Add(Part);
	}
}
