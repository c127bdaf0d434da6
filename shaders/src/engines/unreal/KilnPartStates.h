#pragma once

#include "CoreMinimal.h"

class UKilnPartsData;

/**
 * What has become of each part, by the cues of Kiln's timeline and by the game's blows.
 * It only goes forward. To go back, it starts again and replays both.
 */
class FKilnPartStates
{
public:
	struct FImpact { int32 Number, Part; };

	explicit FKilnPartStates(const UKilnPartsData& Data);

	bool HasSupport() const { return Grounded.Num() > 0; }
	/** The byte from which the shader takes the timed damage. */
	int32 Level(int32 Part) const;
	double Health(int32 Part) const;
	/** The spot that a part is in, or INDEX_NONE if it is destroyed or on its way. */
	int32 Spot(int32 Part) const;
	int32 LastSpot(int32 Part) const;
	/** The second at which the game let a part fall, or -1. */
	double FallStart(int32 Part) const { return Parts[Part].FallStart; }

	/** Blows follow the first clock, and cues follow the second, which can lag behind it. */
	void Advance(double Now, double CuedNow);
	/** What these two pass on the way is no news. */
	void AdvanceQuietly(double Now, double CuedNow);
	void Seek(double Seconds);
	void Hurt(const TMap<int32, double>& Losses);
	void SetHealth(int32 Part, double Value);
	void Repair();

	/** What has happened since the component last emptied these. */
	TSet<int32> Changed;
	TArray<int32> Fallen;
	TArray<FImpact> Impacts;

private:
	enum class EStage { Standing, Flying, Landed, Dropped };
	enum class ECue { Loses, Leaves, Lands, Strikes };
	struct FCue { float Time, Part, Kind, Value; };
	struct FBlow { double Time; TMap<int32, double> Losses; };
	struct FPart
	{
		/** What the game's blows have left, if any has landed. */
		TOptional<double> Left;
		double TimedLoss = 0.0;
		double FallStart = -1.0;
		EStage Stage = EStage::Standing;
	};

	static FBlow Ending(int32 Part, double Seconds);
	void StartAgain(double Seconds);
	double GameHealth(int32 Part) const;
	bool Stands(int32 Part) const;
	void Note(int32 Part, bool bStood, bool bIsByGame);
	void Land(const FBlow& Blow);
	void FollowCues(float Moment);
	/** Drops what has lost its support. Only the parts next to a change can have. */
	void Settle(double Seconds);
	/** Follows bonds until it finds a part that is held. If there is none, all that it has met fall. */
	void HoldOrDrop(int32 First, TSet<int32>& Held, double Seconds);

	TArray<FCue> Cues;
	/** These three are empty with no Support. */
	TArray<int32> Grounded;
	TArray<int32> FirstNeighbours;
	TArray<int32> Neighbours;
	TArray<int32> ExportedLevels;

	/** What the game has done: each health that it has set, the second at which it set a part's to 0, and its blows. */
	TMap<int32, double> SetHealths;
	TMap<int32, double> Ends;
	TArray<FBlow> Blows;

	double Time = 0.0;
	double CuedSeconds = 0.0;
	int32 NextCue = 0;
	/** The blows that a seek has put in the future, from the next one on. */
	TArray<FBlow> Coming;
	int32 NextBlow = 0;
	TArray<FPart> Parts;
	/** The parts that have gone or come back since support was last looked for. */
	TArray<int32> Unsettled;
	/** Until the game destroys a part, only the baked collapse brings any down. */
	bool bIsDisturbed = false;
};
